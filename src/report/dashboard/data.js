// Reads the data that html.c writes. Rows become results only when their revision is looked at.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const STATUSES = ["ok", "failed", "skipped", "refused"];
const SIDES = ["", "base", "head"];
const VERDICTS = ["", "faster", "slower", "unchanged", "could not tell"];

const allSeries = data.series.map((fields, number) => {
  const [name, caseName, op, dtype, impl, kernel, n, audit, builtIn] = fields;
  const family = caseName.replace(/\/n:\d+/, "");
  return { number, name, caseName, op, dtype, impl, kernel, n, audit, builtIn, family };
});

const machines = data.machines.map((name) => ({ name, revisions: [], titles: new Map() }));

// A machine and a way to build, such as gcc. Only times on one track make a history.
const tracks = [];

function trackOf({ track, trackLabel: label, machine: number }) {
  const machine = machines[number];
  const name = label ? `${machine.name}, ${label}` : machine.name;
  tracks[track] ??= { machine, label, name, revisions: [] };
  return tracks[track];
}

const revisions = data.revisions.map((stored, order) => {
  const { title, outcome, rows } = stored;
  const reports = stored.reports.map(({ facts, ...rest }) => ({ ...facts, ...rest }));
  const track = trackOf(stored);
  const { machine } = track;
  const repeats = (machine.titles.get(title) ?? 0) + 1;
  machine.titles.set(title, repeats);
  const revision = {
    order,
    machine,
    track,
    outcome,
    reports,
    rows,
    title: repeats > 1 ? `${title} #${repeats}` : title,
    facts: reports[0],
    commit: reports[0].run.commit,
    previous: track.revisions.at(-1),
  };
  machine.revisions.push(revision);
  track.revisions.push(revision);
  return revision;
});

const allSteps = data.steps.map(([series, revision, ratio, before, recent]) => {
  const [first, last] = [revisions[revision], revisions[before]];
  return { ...allSeries[series], revision: first, before: last, ratio, recent };
});

const rowIsTimed = (row) => row[2] > 0;
const hasTimes = (revision) => revision.rows.some(rowIsTimed);
const hasFailed = (revision) => revision.outcome === "failed";

function resultOf(row, revision) {
  let column = 1;
  const next = () => {
    const cell = row[column++];
    return cell === null ? Infinity : (cell ?? 0);
  };
  const text = () => data.texts[next() - 1] ?? "";
  const interval = () => ({ median: next(), low: next(), high: next() });
  return {
    ...allSeries[row[0]],
    revision,
    status: STATUSES[next()],
    ns: interval(),
    gbps: next(),
    ofCeiling: next(),
    speedup: next(),
    side: SIDES[next()],
    verdict: VERDICTS[next()],
    ratio: interval(),
    checks: next(),
    relaxed: text(),
    detail: text(),
    replay: text(),
    goldenMismatch: next(),
    hashChanged: next(),
    branches: { reached: next(), found: next(), distinct: next(), distinctReached: next() },
    note: text(),
    winner: next(),
    error: JSON.parse(text() || "null"),
    threshold: next(),
    covers: text(),
  };
}

function resultsOf(revision) {
  revision.results ??= revision.rows.map((row) => resultOf(row, revision));
  return revision.results;
}

// The revision's last time for a series, or else its last result, or undefined.
function resultIn(revision, series) {
  const found = revision.rows.filter((row) => row[0] === series.number);
  const results = found.map((row) => resultOf(row, revision));
  return results.filter(isTimed).at(-1) ?? results.at(-1);
}

const isTimed = (result) => result.ns.median > 0;
const isPlottable = (result) => result.gbps > 0 && result.n > 0;
const isBase = (result) => result.side === "base";
const isRegression = (result) => result.status === "failed" && result.verdict === "slower";
const isWrong = (result) => result.status === "failed" && !isRegression(result);
const isOpen = (result) => result.status === "refused" || result.verdict === "could not tell";
const isEmulated = (revision) => revision.facts.machine.emulated;

// A later time for a name replaces an earlier one.
const timedOnce = (results) => [
  ...new Map(results.filter(isTimed).map((r) => [r.name, r])).values(),
];

function fastestOfEachCase(results) {
  const cases = groupBy(
    timedOnce(results).filter((r) => !isBase(r)),
    (r) => r.caseName,
  );
  // A gate's time has no ceiling beside it, so it stands only where there is no other.
  const time = (result) => (result.verdict ? Infinity : result.ns.median);
  return [...cases.values()].map((own) => least(own, time));
}

function reasonOf(result) {
  if (result.detail) return result.detail;
  if (result.verdict) return `${result.verdict}: ${change(result.ratio.median)}`;
  return result.goldenMismatch ? "the output differs from its golden hash" : result.status;
}

// One bug fails many checks, so failures are shown a kernel at a time.
function byFailingKernel(results) {
  const key = ({ revision, kernel, impl }) => `${revision.order} ${kernel}/${impl}`;
  return [...groupBy(results, key).values()];
}

const kernelName = (own) => (own.length > 1 ? `${own[0].kernel}/${own[0].impl}` : own[0].name);

const gatesOf = ({ reports }) => reports.filter(({ run }) => run.threshold);
const untimedKernels = ({ reports }) => reports.flatMap(({ untimed }) => untimed);

// The user's own implementations come first, so that no short list leaves them out.
const pluginsFirst = (items) => sortedBy(items, ({ builtIn, audit }) => builtIn || audit);
