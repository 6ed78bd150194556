// Throughput against size, for each implementation of the picked case.
"use strict";

// Each level ends at the size where the bytes that a call moves would fill it.
function cacheBands(results, caches) {
  const largest = least(results, (result) => -result.n);
  const bytesPerElement = (largest.gbps * largest.ns.median) / largest.n;
  const levels = Object.entries(caches).filter(([, size]) => size);
  const bands = levels.map(([level, size]) => {
    return { name: level.toUpperCase(), size: bytes(size), end: size / bytesPerElement };
  });
  return caches.l3 ? [...bands, { name: "DRAM", size: "", end: Infinity }] : bands;
}

const markBands = (bands) => (chart) => {
  const { left, right } = chart.chartArea;
  let start = left;
  for (const { name, size, end } of bands) {
    const x = end >= chart.scales.x.max ? right : chart.scales.x.getPixelForValue(end);
    if (x <= start) continue;
    if (x < right) drawRule(chart, x, colour("muted"), [2, 3]);
    const text = x - start > 80 ? `${name} ${size}` : name;
    if (x - start > 16) drawCaption(chart, (start + x) / 2, text, colour("muted"));
    start = x;
  }
};

function ceilingLine(results) {
  const sizes = groupBy(
    results.filter((result) => result.ofCeiling),
    (result) => result.n,
  );
  const ink = colour("text");
  return (
    sizes.size && {
      label: "ceiling",
      borderColor: ink,
      backgroundColor: ink,
      borderWidth: 1.5,
      borderDash: [6, 4],
      pointStyle: "line",
      pointRadius: 6,
      data: [...sizes].map(([x, own]) => ({
        x,
        y: geometricMean(own.map((r) => r.gbps / r.ofCeiling)),
      })),
    }
  );
}

function throughputLabel({ dataset, raw: { y, result } }) {
  const parts = [`${dataset.label}: ${figure(y)} GB/s`];
  if (result) parts.push(duration(result.ns.median));
  if (result?.ofCeiling) parts.push(`${percent(result.ofCeiling)} of ceiling`);
  return parts.join(", ");
}

// The legend's choices are part of the address, like every other.
function toggleLine(hidden, label) {
  const toggled = hidden.includes(label)
    ? hidden.filter((own) => own !== label)
    : [...hidden, label];
  setTimeout(() => go({ hide: toggled.join(",") }));
}

function throughputChart(results, revision, hidden) {
  const lines = [...groupBy(results, (result) => result.impl)].map(([impl, own]) => ({
    label: impl,
    ...lineStyle(impl),
    data: own.map((result) => ({ x: result.n, y: result.gbps, result })),
  }));
  const datasets = present([lines, ceilingLine(results)]).map((dataset) => ({
    ...dataset,
    hidden: hidden.includes(dataset.label),
  }));
  const points = datasets.flatMap((dataset) => dataset.data);
  const range = (key, margin) => ({
    min: least(points, (point) => point[key])[key] / margin,
    max: least(points, (point) => -point[key])[key] * margin,
  });
  const onClick = (_, [hit]) => {
    const result = hit && datasets[hit.datasetIndex].data[hit.index].result;
    if (result) setTimeout(() => go({ pick: result.name })); // after Chart.js is done with the click
  };
  const title = ([{ raw }]) => plural(raw.x, "element");
  return chartFrame(
    "tall",
    `Throughput against size for ${results[0].family} on ${revision.track.name}`,
    {
      data: { datasets },
      marks: markBands(cacheBands(results, revision.facts.machine.caches)),
      options: {
        onClick,
        interaction: { mode: "nearest", intersect: false },
        scales: {
          x: logAxis("elements", range("x", 1.8), elements),
          y: logAxis("GB/s, read plus written", range("y", 1.5), brief),
        },
        plugins: {
          legend: {
            position: "bottom",
            onClick: (_, { text }) => toggleLine(hidden, text),
            labels: { usePointStyle: true, boxHeight: 6, padding: 16 },
          },
          tooltip: { usePointStyle: true, callbacks: { title, label: throughputLabel } },
        },
      },
    },
  );
}

function renderThroughput({ state, picked, results, fastest, revision }) {
  const own = timedOnce(results).filter((r) => r.family === picked?.family && isPlottable(r));
  if (!own.length) return fill("throughput");
  const families = groupBy(fastest.filter(isPlottable), (result) => result.family);
  const options = [...families.keys()].sort(naturalOrder).map((family) => [family, family]);
  const nearest = (family) => least(families.get(family), (r) => Math.abs(r.n - picked.n));
  return fill(
    "throughput",
    heading(
      ["Throughput by size", emulationMark(revision)],
      choice("Kernel and layout", options, picked.family, (family) =>
        go({ pick: nearest(family).name }),
      ),
    ),
    chartTitle(picked.family, revision.track),
    throughputChart(
      sortedBy(own, (result) => result.n),
      revision,
      state.hide?.split(",") ?? [],
    ),
    note("The ceiling only moves the same bytes. They fill a cache at each dotted line."),
  );
}
