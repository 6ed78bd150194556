// An op by dtype grid, of one figure at a time.
"use strict";

const DTYPE_ORDER = "f16 bf16 f32 f64 i8 i16 i32 i64 u8 u16 u32 u64 c64 c128 bool".split(" ");
const dtypeOrder = (a, b) =>
  (DTYPE_ORDER.indexOf(a) + 1 || 99) - (DTYPE_ORDER.indexOf(b) + 1 || 99);

const logShade = (value, top) => Math.log1p(value) / Math.log1p(top);
const TIMED_NOTE = "Geometric mean of each case's fastest.";
const METRICS = [
  {
    key: "ofCeiling",
    title: "Share of the ceiling",
    text: percent,
    shade: (value) => Math.max(0, 1 - value),
    ends: ["at the ceiling", "far from it"],
  },
  { key: "speedup", title: "Speed-up over scalar", text: times, shade: logShade },
  {
    key: "gbps",
    title: "GB/s",
    text: (value) => value.toFixed(value < 10 ? 1 : 0),
    shade: logShade,
  },
  {
    key: "passed",
    title: "Results passed",
    text: (value) => `✓ ${elements(value)}`,
    shade: () => 0.1,
  },
];

const cellKey = ({ op, dtype }) => `${op}\n${dtype}`;

const leavesOpen = (r) => isOpen(r) || untimedKernels(r.revision).includes(r.kernel);

// For each op and dtype: the figure, and the timed result that a click leads to.
function cellFigures(metric, results, fastest) {
  const cells =
    metric.key === "passed"
      ? [
          ...groupBy(
            results.filter((r) => hasPassed(r) || leavesOpen(r)),
            cellKey,
          ),
        ].map(([key, own]) => [key, { value: own.length, open: own.some(leavesOpen) }])
      : [
          ...groupBy(
            fastest.filter((r) => r[metric.key]),
            cellKey,
          ),
        ].map(([key, own]) => [
          key,
          {
            value: geometricMean(own.map((result) => result[metric.key])),
            worst: least(own, (result) => result[metric.key]),
          },
        ]);
  return new Map(cells);
}

function heatCell({ op, dtype }, cell, failures, metric, top) {
  if (failures) {
    const section = failures.some(isWrong) ? "failures" : "gate";
    return h(
      "td.failing",
      { title: `${op}/${dtype}: ${failures.length} failed` },
      link(`✕ ${failures.length}`, { op, dtype }, section),
    );
  }
  if (!cell) return h("td.empty");
  if (cell.open)
    return h(
      "td.open",
      { title: `${op}/${dtype}: could not tell` },
      link("?", { op, dtype }, "results"),
    );
  const shade = Math.min(7, Math.floor(8 * metric.shade(cell.value, top)));
  const text = metric.text(cell.value);
  const target = cell.worst
    ? link(text, { pick: cell.worst.name }, "throughput")
    : link(text, { op, dtype }, "results");
  const title = cell.worst
    ? `Lowest: ${cell.worst.name}, ${metric.text(cell.worst[metric.key])}`
    : `${op}/${dtype}`;
  return h(`td.heat-${shade}`, { title }, target);
}

function heatTable(view, metric, cells, failures) {
  const shown = view.results.filter((r) => cells.has(cellKey(r)) || failures.has(cellKey(r)));
  const dtypes = unique(shown.map(({ dtype }) => dtype)).sort(dtypeOrder);
  const top = -(
    least(
      [...cells.values()].map(({ value }) => -value),
      (value) => value,
    ) ?? 0
  );
  const row = (op) =>
    h(
      "tr",
      h("th", { scope: "row", title: op }, op),
      dtypes.map((dtype) => {
        const key = cellKey({ op, dtype });
        const cell = heatCell({ op, dtype }, cells.get(key), failures.get(key), metric, top);
        cell.classList.toggle("picked", Boolean(view.picked) && key === cellKey(view.picked));
        return cell;
      }),
    );
  return h(
    "div.scroll",
    h(
      "table.heatmap",
      h(
        "thead",
        h(
          "tr",
          h("td"),
          dtypes.map((dtype) => h("th", { scope: "col" }, dtype)),
        ),
      ),
      h(
        "tbody",
        unique(shown.map(({ op }) => op))
          .sort(naturalOrder)
          .map(row),
      ),
    ),
  );
}

function renderHeatmap(view) {
  const { state } = view;
  const results = view.results.filter(({ audit }) => !audit);
  if (!results.length) return fill("heatmap");
  const metrics = METRICS.filter(({ key }) => key === "passed" || view.fastest.some((r) => r[key]));
  const metric = metrics.find(({ key }) => key === state.metric) ?? metrics[0];
  const timed = metric.key !== "passed";
  const sizes = sortedBy(unique(view.fastest.map(({ n }) => n)), (n) => n).map((n) => [
    `${n}`,
    `${elements(n)} elements`,
  ]);
  const size = sizes.some(([n]) => n === state.size) ? state.size : "";
  const fastest = view.fastest.filter(({ n }) => !size || `${n}` === size);
  const failures = groupBy(
    results.filter(({ status }) => status === "failed"),
    cellKey,
  );
  const [faint, strong] = metric.ends ?? ["low", "high"];
  const scale = h(
    "span.scale",
    faint,
    [0, 1, 2, 3, 4, 5, 6, 7].map((shade) => h(`i.heat-${shade}`)),
    strong,
  );
  return fill(
    "heatmap",
    heading(
      ["Op by dtype", timed && emulationMark(view.revision)],
      choice(
        "Figure",
        metrics.map(({ key, title }) => [key, title]),
        metric.key,
        (key) => go({ metric: key }),
      ),
      timed && choice("Size", [["", "All sizes"], ...sizes], size, (n) => go({ size: n })),
    ),
    h("h3", `On ${view.revision.track.name}`),
    heatTable(view, metric, cellFigures(metric, results, fastest), failures),
    timed && note(scale, TIMED_NOTE),
  );
}
