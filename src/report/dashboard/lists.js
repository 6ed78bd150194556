// The sections that are lists and tables.
"use strict";

function replayBox(command) {
  const text = h("code", command);
  const onclick = ({ target }) => {
    getSelection().selectAllChildren(text);
    navigator.clipboard?.writeText(command).then(() => (target.textContent = "Copied"));
  };
  return h("div.replay", text, h("button", { onclick }, "Copy"));
}

// Checks that end in the same diagnosis share it.
function diagnoses(own) {
  return [...groupBy(own, reasonOf)].map(([reason, alike]) => [
    own.length > 1 && note(alike.map(({ caseName }) => [code(caseName), " "])),
    h("pre", reason),
    alike[0].replay && replayBox(alike[0].replay),
  ]);
}

function renderFailures(view) {
  const wrong = view.everywhere.filter(isWrong);
  if (!wrong.length) return fill("failures");
  const shown = wrong.filter(view.matches);
  const isPicked = (r) => r.name === view.state.pick && r.revision === view.revision;
  const kernels = sortedBy(byFailingKernel(shown), (own) => !own.some(isPicked));
  const draw = (own) =>
    h(
      "details.failure",
      { open: own === kernels[0] },
      h(
        "summary",
        code(kernelName(own)),
        h("span.muted", reasonOf(own[0]).split("\n")[0]),
        h("small", origin(view, own[0])),
      ),
      diagnoses(own),
    );
  const list = h("div");
  return fill(
    "failures",
    heading("Failures"),
    list,
    paged(list, kernels, draw, 10),
    shown.length < wrong.length &&
      note(`The filters hide ${plural(wrong.length - shown.length, "failure")}.`),
  );
}

// The interval on a log scale, with no change in the middle.
function intervalBar({ verdict, ratio }, reach) {
  const at = (value) => Math.max(0, Math.min(100, 50 + (48 * Math.log(value)) / reach));
  return h(
    `span.interval.${BADGES[verdict][0]}`,
    h("span", { style: `left:${at(ratio.low)}%;right:${100 - at(ratio.high)}%` }),
    h("i", { style: `left:${at(ratio.median)}%` }),
  );
}

function renderGate(view) {
  const judged = byUrgency(view.everywhere.filter((r) => r.verdict && view.matches(r)));
  if (!judged.length) return fill("gate");
  const key = ({ revision, caseName }) => `${revision.order} ${caseName}`;
  const bases = new Map(
    view.everywhere.filter((r) => isBase(r) && isTimed(r)).map((r) => [key(r), r]),
  );
  const has = ({ ratio }) => ratio.median;
  const reach = judged
    .filter(has)
    .reduce((most, r) => Math.max(most, 1.2 * Math.abs(Math.log(r.ratio.median))), 0.1);
  const moved = judged.filter(({ verdict }) => verdict !== "unchanged").length;
  return fill(
    "gate",
    heading([
      "Gate: the head's time against the base's",
      gatesInView(view).map((gate) => badge(gate.outcome, gatePhrase(gate))),
    ]),
    table(
      [
        { title: "Case", cell: (r) => [resultLink(r, r.caseName), h("small", origin(view, r))] },
        { title: "Verdict", cell: (r) => badge(r.verdict) },
        { title: "Change", kind: "number", has, cell: (r) => h("b", change(r.ratio.median)) },
        { title: "◂ faster · slower ▸", kind: "plot", has, cell: (r) => intervalBar(r, reach) },
        {
          title: "Interval",
          kind: "number",
          has,
          cell: (r) => `${change(r.ratio.low)} to ${change(r.ratio.high)}`,
        },
        {
          title: "Threshold",
          kind: "number",
          has: (r) => r.threshold,
          cell: (r) => [threshold(r.threshold), h("small", r.covers)],
        },
        {
          title: "Base",
          kind: "number",
          has: (r) => bases.has(key(r)),
          cell: (r) => duration(bases.get(key(r)).ns.median),
        },
        { title: "Head", kind: "number", has: isTimed, cell: (r) => duration(r.ns.median) },
      ],
      judged,
      Math.max(
        Math.min(moved + 4, 30),
        judged.findLastIndex(({ name }) => name === view.state.pick) + 1,
      ),
    ),
  );
}

function renderKinds(view) {
  const covering = view.everywhere.filter((r) => r.covers && !isBase(r) && view.matches(r));
  const kinds = [...groupBy(covering, (r) => r.covers)].map(([name, own]) => {
    const timed = own.filter((r) => r.verdict && isTimed(r));
    return { name, timed, leftOut: own.length - timed.length };
  });
  const thresholds = ({ timed }) => {
    const sorted = sortedBy(timed, (r) => r.threshold).map((r) => threshold(r.threshold));
    return unique([sorted[0], sorted.at(-1)]).join(" to ");
  };
  const worst = ({ timed }) => {
    const result = byUrgency(timed)[0];
    return [resultLink(result, result.caseName, "gate"), " ", badge(result.verdict)];
  };
  const has = ({ timed }) => timed.length;
  fill(
    "kinds",
    kinds.length && [
      heading("What the gate covered"),
      table(
        [
          { title: "Kind of call", cell: ({ name }) => name },
          { title: "Timed", kind: "number", cell: ({ timed }) => counted(timed.length) },
          { title: "Left out", kind: "number", cell: ({ leftOut }) => counted(leftOut) },
          { title: "Threshold", kind: "number", has, cell: thresholds },
          { title: "Most changed", has, cell: worst },
        ],
        kinds,
        15,
      ),
    ],
  );
}

function renderTuning({ results }) {
  const winners = results.filter(({ winner }) => winner);
  const tried = (winner) => results.filter((r) => r.caseName === winner.caseName && isTimed(r));
  const slowest = (winner) => least(tried(winner), (r) => -r.ns.median);
  fill(
    "tuning",
    winners.length && [
      heading("What tune chose"),
      table(
        [
          { title: "Case", cell: (r) => resultLink(r, r.caseName) },
          { title: "Winner", cell: (r) => h("b", r.impl) },
          { title: "Time", kind: "number", cell: (r) => duration(r.ns.median) },
          { title: "Kernels tried", kind: "number", cell: (r) => counted(tried(r).length) },
          {
            title: "Slowest",
            kind: "number",
            cell: (r) => times(slowest(r).ns.median / r.ns.median),
          },
        ],
        winners,
        10,
      ),
    ],
  );
}

function renderSteps(view) {
  fill(
    "steps",
    view.steps.length && [
      heading("Steps"),
      table(
        [
          { title: "Result", cell: (step) => stepLink(step) },
          { title: "Change in time", cell: (step) => ratioBadge(step.ratio) },
          { title: "Last before", cell: ({ before }) => before.title },
          { title: "First after", cell: ({ revision }) => revision.title },
        ],
        view.steps,
        10,
      ),
      note(
        "A step is a move against what was timed beside the result, well clear of the noise: 5% for three runs, or 50% slower in the last one or two.",
      ),
    ],
  );
}

function renderLeniency({ results }) {
  const grouped = (kind, own, why) =>
    [...groupBy(own, why)].map(([text, group]) => ({ kind, text, group }));
  const rows = [
    ...grouped(
      "relaxed",
      results.filter((r) => r.relaxed),
      (r) => r.relaxed,
    ),
    ...grouped(
      "skipped",
      results.filter((r) => r.status === "skipped"),
      reasonOf,
    ),
    ...grouped(
      "refused",
      results.filter((r) => r.status === "refused"),
      reasonOf,
    ),
    ...grouped(
      "note",
      results.filter((r) => r.note),
      (r) => r.note,
    ),
  ];
  fill(
    "leniency",
    rows.length && [
      heading("Not held to the full check"),
      table(
        [
          { title: "How", cell: ({ kind }) => badge(kind === "refused" ? kind : "skipped", kind) },
          { title: "What", cell: ({ text }) => text },
          { title: "Results", kind: "number", cell: ({ group }) => counted(group.length) },
          { title: "Such as", cell: ({ group }) => code(group[0].name) },
        ],
        rows,
        10,
      ),
    ],
  );
}

const RESULT_COLUMNS = [
  { id: "name", title: "Result", cell: (r) => resultLink(r) },
  {
    id: "status",
    title: "Status",
    value: (r) => ({ failed: 1, refused: 2, skipped: 3, ok: 4 })[r.status],
    cell: (r) => [
      badge(r.verdict || r.status),
      r.winner && [" ", badge("ok", "winner")],
      r.relaxed && h("small", `relaxed: ${r.relaxed}`),
    ],
  },
  {
    id: "time",
    title: "Time",
    kind: "number",
    value: (r) => r.ns.median,
    cell: (r) => duration(r.ns.median),
  },
  {
    id: "interval",
    title: "95% interval",
    kind: "number",
    value: (r) => isTimed(r) && r.ns.high / r.ns.low,
    cell: ({ ns }) =>
      h("span.muted", `${change(ns.low / ns.median)} ${change(ns.high / ns.median)}`),
  },
  { id: "gbps", title: "GB/s", kind: "number", value: (r) => r.gbps, cell: (r) => figure(r.gbps) },
  {
    id: "speedup",
    title: "Over scalar",
    kind: "number",
    value: (r) => r.speedup,
    cell: (r) => times(r.speedup),
  },
  {
    id: "ceiling",
    title: "Of ceiling",
    kind: "number",
    value: (r) => r.ofCeiling,
    cell: (r) => h("span.value", meter(r.ofCeiling), h("b", percent(r.ofCeiling))),
  },
  {
    id: "checks",
    title: "Calls checked",
    kind: "number",
    value: (r) => r.checks,
    cell: (r) => counted(r.checks),
  },
  {
    id: "branches",
    title: "Branches reached",
    kind: "number",
    value: ({ branches }) => branches.found && 1 + branches.reached / branches.found,
    cell: ({ branches }) => `${counted(branches.reached)} of ${counted(branches.found)}`,
  },
];

function renderResults({ state, results, revision }) {
  const sort = state.sort ?? "status",
    descending = sort.startsWith("-");
  const by = RESULT_COLUMNS.find(({ id }) => id === sort.replace("-", "")) ?? RESULT_COLUMNS[1];
  const order = by.value
    ? (a, b) => by.value(a) - by.value(b)
    : (a, b) => naturalOrder(a.name, b.name);
  const blank = (result) => Boolean(by.value) && !by.value(result);
  const sorted = [...results].sort(
    (a, b) => blank(a) - blank(b) || (descending ? order(b, a) : order(a, b)),
  );
  const arrow = descending ? " ↓" : " ↑";
  const columns = RESULT_COLUMNS.map((column) => ({
    ...column,
    has: column.value,
    title: link(column.title + (column === by ? arrow : ""), {
      sort: (column === by && !descending ? "-" : "") + column.id,
    }),
  }));
  fill(
    "results",
    heading(["All results", results.some(isTimed) && emulationMark(revision)]),
    results.length ? table(columns, sorted, 15) : note("No result matches."),
  );
}

function renderSources({ revision }) {
  const { machine, run } = revision.facts;
  const caches = Object.entries(machine.caches).filter(([, size]) => size);
  const builds = revision.reports.map(
    ({ build }) => `kbench ${build.version}, ${build.compiler} ${build.flags}`,
  );
  const facts = [
    ["Machine", `${machine.cpu}, ${plural(machine.cores, "core")}, ${machine.os}`],
    ["Features", machine.features],
    ["Caches", caches.map(([level, size]) => `${level.toUpperCase()} ${bytes(size)}`).join(", ")],
    ["Commit", run.commit],
    ["Label", run.label],
    ...unique(builds).map((build) => ["Build", build]),
    ...revision.reports.map((report) => [report.run.date, h("code", report.run.command)]),
  ];
  fill(
    "sources",
    heading("About this run"),
    h(
      "dl",
      facts.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]),
    ),
  );
}
