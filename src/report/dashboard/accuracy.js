// How far off each kernel with a tolerance is: by input, and against its speed.
"use strict";

const UNITS = { ulp: "ulp", rel: "relative", abs: "absolute" };
const errorFigure = (size) =>
  Number.isFinite(size) ? String(Number(size.toPrecision(size < 1 ? 4 : 5))) : "∞";
const sizeIn = (error, key) => (error[key] === null ? Infinity : (error[key] ?? 0));

// The checks search for the worst error, and only the cases are timed.
function measuredKernels(results) {
  const kernels = groupBy(results, ({ kernel, impl }) => `${kernel}/${impl}`);
  return [...kernels]
    .filter(([, own]) => own.some((result) => result.error))
    .map(([name, own]) => {
      const errors = present(own.map((result) => result.error));
      const worst = (key) => least(errors, (error) => -sizeIn(error, key));
      const words = own.find((result) => result.relaxed)?.relaxed ?? "";
      const limit = (key) => Number(words.match(new RegExp(`\\b${key}=(\\S+)`))?.[1]);
      const measure = Object.keys(UNITS).find((key) => limit(key) >= 0) ?? "ulp";
      return {
        name,
        kernel: own[0].kernel,
        impl: own[0].impl,
        measure,
        limit: limit(measure),
        size: (key) => sizeIn(worst(key), key),
        at: (key) => worst(key)[key === "ulp" ? "at" : `${key}_at`],
        needs: errors.find((error) => error.needs)?.needs,
        profile: errors.findLast((error) => error.profile)?.profile,
        times: timedOnce(own),
      };
    });
}

// Inputs span hundreds of binades and both signs, and most is to be seen near 1. So the axis is
// logarithmic from 1/256 to 256, and in the exponent beyond, as the ranges of a profile are.
const EVEN_BINADES = 8;
const ZERO_PLACE = 24;

function inputPlace(input) {
  const binade = Math.log2(Math.abs(input) || Number.MIN_VALUE);
  const far = EVEN_BINADES + 2 * Math.log2(Math.abs(binade) / EVEN_BINADES);
  const place = Math.abs(binade) <= EVEN_BINADES ? binade : Math.sign(binade) * far;
  return Math.sign(input) * (ZERO_PLACE + place);
}

function inputAxis(points) {
  const places = points.map(({ x }) => x);
  const [min, max] = [Math.min(...places) - 1, Math.max(...places) + 1];
  const sizes = [1e-30, 0.01, 1, 100, 1e30];
  const inputs = [...sizes.map((size) => -size).reverse(), 0, ...sizes];
  const labels = new Map(inputs.map((input) => [inputPlace(input), String(input)]));
  const afterBuildTicks = (scale) => {
    scale.ticks = [...labels.keys()].filter((x) => x >= min && x <= max).map((x) => ({ value: x }));
  };
  const ticks = { callback: (place) => labels.get(place) };
  return axis("first input", { type: "linear", min, max, afterBuildTicks, ticks });
}

// Linear, unless that would flatten some of these errors.
function errorAxis(measure, worsts, limits = []) {
  const title = `worst error (${UNITS[measure]})`;
  const sizes = [...worsts, ...limits].filter((size) => size > 0);
  const range = { min: Math.min(...sizes) / 4, max: Math.max(...sizes) * 2 };
  if (range.max > 100 * range.min && worsts.every((size) => size > 0))
    return logAxis(title, range, brief);
  return axis(title, { type: "linear", min: 0, grace: "8%", ticks: { callback: brief } });
}

function scatter(description, datasets, scales, label) {
  const legend = { position: "bottom", labels: { usePointStyle: true, boxHeight: 6, padding: 16 } };
  return chartFrame("tall", description, {
    data: { datasets },
    options: {
      interaction: { mode: "nearest", intersect: false },
      scales,
      plugins: { legend, tooltip: { usePointStyle: true, callbacks: { title: () => "", label } } },
    },
  });
}

function errorByInput(rivals) {
  const measure = rivals.find(({ profile }) => profile)?.measure;
  const shown = rivals.filter((own) => own.profile && own.measure === measure);
  if (!shown.length) return note("kbench verify measures the error in each range of inputs.");
  const dots = shown.map(({ impl, profile }) => ({
    label: impl,
    ...lineStyle(impl),
    showLine: false,
    pointRadius: 2,
    pointBorderWidth: 1,
    data: profile.map(([input, y]) => ({ x: inputPlace(input), y, input })),
  }));
  const x = inputAxis(dots.flatMap(({ data: points }) => points));
  const limits = unique(shown.map(({ limit }) => limit).filter((limit) => limit > 0));
  const rules = limits.map((y) => ({
    label: `${measure}=${y}`,
    borderColor: colour("muted"),
    borderWidth: 1.5,
    borderDash: [6, 4],
    pointStyle: "line",
    pointRadius: 0,
    data: [x.min, x.max].map((end) => ({ x: end, y })),
  }));
  const sizes = shown.flatMap(({ profile }) => {
    const sorted = profile.map(([, error]) => error).sort((a, b) => a - b);
    return [sorted[Math.floor(sorted.length / 2)], sorted.at(-1)];
  });
  const label = ({ dataset, raw }) =>
    "input" in raw ? `${dataset.label}: ${raw.y} at ${raw.input}` : dataset.label;
  const scales = { x, y: errorAxis(measure, sizes, limits) };
  return [
    h("h3", "Error against input, for ", code(shown[0].kernel)),
    scatter(`Error against input for ${shown[0].kernel}`, [...dots, ...rules], scales, label),
    note("Each dot is the worst in a narrow range of inputs."),
  ];
}

// Rivals are compared on one case: that which most of them ran, and of those the nearest to 100k.
function speedByError(rivals) {
  const cases = groupBy(
    rivals
      .filter((own) => Number.isFinite(own.size("ulp")))
      .flatMap((own) => own.times.filter(({ n }) => n).map((result) => ({ own, result }))),
    ({ result }) => result.caseName,
  );
  const rank = (runs) => Math.abs(Math.log(runs[0].result.n / 1e5)) - 100 * runs.length;
  const runs = least([...cases.values()], rank);
  if (!runs) return note("Add a report of kbench run to see speed against accuracy.");
  const measure = rivals.every((own) => own.measure === rivals[0].measure)
    ? rivals[0].measure
    : "ulp";
  const datasets = runs.map(({ own, result }) => ({
    label: own.impl,
    ...lineStyle(own.impl),
    pointRadius: 6,
    data: [{ x: own.size(measure), y: result.ns.median / result.n }],
  }));
  const points = datasets.map(({ data: [point] }) => point);
  const [errors, paces] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const range = { min: Math.min(...paces) / 1.5, max: Math.max(...paces) * 1.5 };
  const scales = { x: errorAxis(measure, errors), y: logAxis("ns an element", range, brief) };
  const label = ({ dataset, raw: { x, y } }) =>
    `${dataset.label}: ${errorFigure(x)} ${UNITS[measure]}, ${figure(y)} ns an element`;
  const { caseName } = runs[0].result;
  return [
    h("h3", "Speed against accuracy, on ", code(caseName)),
    scatter(`Speed against accuracy on ${caseName}`, datasets, scales, label),
    note("Lower is faster, and further left is more accurate."),
  ];
}

function renderAccuracy({ state, results, revision }) {
  const measured = measuredKernels(results);
  if (!measured.length) return fill("accuracy");
  const kernels = groupBy(measured, ({ kernel }) => kernel);
  const picked = kernels.has(state.accuracy)
    ? state.accuracy
    : (measured.find(({ needs }) => needs) ?? measured[0]).kernel;
  const options = [...kernels.keys()].sort(naturalOrder).map((kernel) => [kernel, kernel]);
  const column = (key) => ({
    title: `Worst error (${UNITS[key]})`,
    kind: "number",
    has: (own) => own.size(key) > 0 || own.measure === key,
    cell: (own) => [h("b", errorFigure(own.size(key))), own.at(key) && h("small", own.at(key))],
  });
  return fill(
    "accuracy",
    heading(
      ["Accuracy", results.some(isTimed) && emulationMark(revision)],
      choice("Function", options, picked, (accuracy) => go({ accuracy })),
    ),
    h(
      "div.columns",
      h("div.by-input", errorByInput(kernels.get(picked))),
      h("div.by-speed", speedByError(kernels.get(picked))),
    ),
    table(
      [
        { title: "Kernel", cell: (own) => link(code(own.name), { accuracy: own.kernel }) },
        ...Object.keys(UNITS).map(column),
        {
          title: "Tolerance",
          has: ({ limit }) => limit >= 0,
          cell: ({ measure, limit }) => `${measure}=${limit}`,
        },
        { title: "Needs", has: ({ needs }) => needs, cell: ({ needs }) => badge("failed", needs) },
      ],
      sortedBy(measured, ({ kernel }) => kernel !== picked),
      10,
    ),
  );
}
