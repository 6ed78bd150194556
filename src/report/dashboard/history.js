// The picked result's time over the revisions, with a chart for each track.
"use strict";

// Another architecture has other variants, so there the case's fastest stands in.
function seriesOn(track, picked) {
  if (track === picked.revision.track) return picked;
  const ofCase = new Set(
    allSeries.filter((s) => s.caseName === picked.caseName).map((s) => s.number),
  );
  const timesCase = (row) => ofCase.has(row[0]) && rowIsTimed(row);
  const revision = track.revisions.findLast(({ rows }) => rows.some(timesCase));
  const timed = (revision?.rows ?? []).filter(timesCase).map((row) => resultOf(row, revision));
  return timed.find(({ name }) => name === picked.name) ?? fastestOfEachCase(timed)[0];
}

const markSteps = (steps, own, shown) => (chart) => {
  const xOf = (revision) => chart.scales.x.getPixelForValue(own.indexOf(revision));
  if (own.includes(shown) && shown !== own.at(-1)) drawRule(chart, xOf(shown), colour("muted"), []);
  let free = -Infinity;
  for (const { revision, before, ratio } of steps) {
    const ink = colour(ratio > 1 ? "bad" : "good");
    const x = (xOf(revision) + xOf(before)) / 2;
    drawRule(chart, x, ink, [4, 3]);
    if (x < free) continue;
    drawCaption(chart, x, `${ratio > 1 ? "▲" : "▼"} ${change(ratio)}`, ink);
    free = x + 70;
  }
};

function historyDatasets(results, impl) {
  const style = lineStyle(impl);
  const values = (key) =>
    results.map((r) => (r && isTimed(r) && Number.isFinite(r.ns[key]) ? r.ns[key] : null));
  const band = {
    borderWidth: 0,
    pointRadius: 0,
    pointHoverRadius: 0,
    backgroundColor: `${style.borderColor}38`,
  };
  const pointRadius = results.length > 60 ? 0 : 2.5;
  return [
    {
      label: "median",
      ...style,
      borderDash: [],
      borderWidth: 1.5,
      pointRadius,
      data: values("median"),
    },
    { label: "low", ...band, data: values("low") },
    { label: "high", ...band, data: values("high"), fill: "-1" },
  ];
}

// The medians set the range, so that one wild interval cannot flatten them.
function timeAxis(timed) {
  const lowest = (key) => Math.min(...timed.map(({ ns }) => ns[key]));
  const highest = (key) => Math.max(...timed.map(({ ns }) => ns[key]));
  return axis("time per call", {
    min: Math.max(lowest("low"), lowest("median") / 1.3) / 1.05,
    max: Math.min(highest("high"), highest("median") * 1.3) * 1.05,
    ticks: { callback: duration, maxTicksLimit: 6, includeBounds: false },
  });
}

function historyChart(view, track, series) {
  const own = track.revisions;
  const results = own.map((revision) => resultIn(revision, series));
  const timed = results.filter((result) => result && isTimed(result));
  if (timed.length < 2) return false;
  const steps = allSteps.filter((s) => s.number === series.number && s.revision.track === track);
  const label = ({ dataIndex }) => {
    const { median, low, high } = results[dataIndex].ns;
    return `${duration(median)} (${duration(low)} to ${duration(high)})`;
  };
  const short = (index) =>
    own[index].title.replace(/^\d{4}-(\d\d-\d\d)T(\d\d:\d\d):.*/, "$1 $2").slice(0, 14);
  const frame = chartFrame("short", `History of ${series.name} on ${track.name}`, {
    data: {
      labels: own.map(({ title }) => title),
      datasets: historyDatasets(results, series.impl),
    },
    marks: markSteps(steps, own, view.revision),
    options: {
      spanGaps: true,
      interaction: { mode: "index", intersect: false },
      onClick: (_, [hit]) =>
        hit && setTimeout(() => go({ ...placeOf(own[hit.index]), pick: series.name })),
      scales: {
        x: axis("", {
          grid: { display: false },
          ticks: { callback: short, autoSkipPadding: 24, sampleSize: 20 },
        }),
        y: timeAxis(timed),
      },
      plugins: {
        legend: { display: false },
        tooltip: {
          displayColors: false,
          filter: (item) => item.datasetIndex === 0 && item.raw,
          callbacks: { label },
        },
      },
    },
  });
  return [chartTitle(series.name, track), frame];
}

function renderHistory(view) {
  const { picked, revision } = view;
  const charts =
    picked &&
    unique([revision.track, ...tracks]).map((track) => {
      const series = track.revisions.length > 1 && seriesOn(track, picked);
      return series && historyChart(view, track, series);
    });
  if (!charts?.some(Boolean)) return fill("history");
  const relatives = timedOnce(view.results).filter(({ family }) => family === picked.family);
  const options = relatives.map((r) => [r.name, `${r.impl}, ${elements(r.n)}`]);
  return fill(
    "history",
    heading(
      ["History", emulationMark(revision)],
      choice("Implementation and size", options, picked.name, (pick) => go({ pick })),
    ),
    charts,
    note(
      "The band is the 95% interval within a run. A dashed line marks a step. Click a run to open it.",
    ),
  );
}
