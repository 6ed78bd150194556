// Reads the data that html.c writes. Rows become results only when their revision is looked at.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const STATUSES = ["ok", "failed", "skipped", "refused"];
const SIDES = ["", "base", "head"];
const VERDICTS = ["", "faster", "slower", "unchanged", "could not tell"];

const allSeries = data.series.map(([name, caseName, op, dtype, impl, kernel, n, audit], number) => {
  const family = caseName.replace(/\/n:\d+/, "");
  return { number, name, caseName, op, dtype, impl, kernel, n, audit, family };
});

const machines = data.machines.map((name) => ({ name, revisions: [], titles: new Map() }));

const revisions = data.revisions.map(
  ({ machine: number, title, outcome, reports: stored, rows }, order) => {
    const reports = stored.map(({ facts, ...rest }) => ({ ...facts, ...rest }));
    const machine = machines[number];
    const repeats = (machine.titles.get(title) ?? 0) + 1;
    machine.titles.set(title, repeats);
    const revision = {
      order,
      machine,
      outcome,
      reports,
      rows,
      title: repeats > 1 ? `${title} #${repeats}` : title,
      facts: reports[0],
      previous: machine.revisions.at(-1),
      failures: rows.filter((row) => STATUSES[row[1]] === "failed").length,
    };
    machine.revisions.push(revision);
    return revision;
  },
);

const allSteps = data.steps.map(([series, revision, ratio]) => {
  return { ...allSeries[series], revision: revisions[revision], ratio };
});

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
    branches: { reached: next(), found: next() },
    note: text(),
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
const isBase = (result) => result.side === "base";
const isRegression = (result) => result.status === "failed" && result.verdict === "slower";
const isWrong = (result) => result.status === "failed" && !isRegression(result);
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
  return [...cases.values()].map((rivals) => least(rivals, time));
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

// How things stand now: each machine's newest revision, and any others of the same commit.
const presentRevisions = machines.flatMap(({ revisions: own }) => {
  const newest = own.at(-1);
  const commit = newest.facts.run.commit;
  const sameCommit = own.filter((revision) => commit && revision.facts.run.commit === commit);
  const byLabel = new Map([...sameCommit, newest].map((r) => [r.facts.run.label, r]));
  return [...byLabel.values()];
});
