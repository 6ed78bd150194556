// What is being looked at. All of it lives in the URL's fragment, so a link shows the same page.
"use strict";

const FILTERS = ["op", "dtype", "impl", "q"];

function addressWith(changes) {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const [key, value] of Object.entries(changes)) {
    if (value) state.set(key, value);
    else state.delete(key);
  }
  return `#${String(state).replace(/%2F/g, "/").replace(/%3A/g, ":")}`;
}

// Setting location.hash to nothing would jump to the top of the page.
function go(changes, { replace = false, reveal } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", addressWith(changes));
  render();
  if (reveal) document.getElementById(reveal).scrollIntoView({ block: "nearest" });
}

// The newest revision is left unnamed, so that a bookmark follows it.
function placeOf(revision) {
  return {
    machine: machines.length > 1 ? revision.machine.name : "",
    run: revision === revision.machine.revisions.at(-1) ? "" : revision.title,
  };
}

// Unasked, open on bad news, or else on real hardware, and the newest of those.
function chosenRevision(state) {
  const machine = machines.find(({ name }) => name === state.machine);
  const named = (machine?.revisions ?? revisions).findLast(({ title }) => title === state.run);
  const rank = (r) => -(2 * (r.failures > 0) + !isEmulated(r)) * revisions.length - r.order;
  const newest = machines.map(({ revisions: own }) => own.at(-1));
  return named ?? machine?.revisions.at(-1) ?? least(newest, rank);
}

function matcher(state) {
  const words = (state.q ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  return (series) =>
    ["op", "dtype", "impl"].every((key) => !state[key] || series[key] === state[key]) &&
    words.every((word) => series.name.toLowerCase().includes(word));
}

// The result that the charts are about: as picked, or else the one that most needs a look.
function pickedResult({ state, results, fastest, steps }) {
  const timed = timedOnce(results);
  const named = allSeries.find(({ name }) => name === state.pick);
  const ofCase = (series) =>
    timed.find(({ name }) => name === series?.name) ??
    fastest.find(({ caseName }) => caseName === series?.caseName);
  return (
    ofCase(named) ??
    timed.find(isRegression) ??
    ofCase(steps[0]) ??
    least(fastest, (result) => result.ofCeiling || Infinity)
  );
}

function currentView() {
  const state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const revision = chosenRevision(state);
  const matches = matcher(state);
  const scope = presentRevisions.includes(revision) ? presentRevisions : [revision];
  const results = resultsOf(revision).filter(matches);
  const steps = allSteps
    .filter((step) => step.revision.machine === revision.machine && matches(step))
    .filter((step) => step.revision.order <= revision.order)
    .sort((a, b) => b.revision.order - a.revision.order || b.ratio - a.ratio);
  const view = {
    state,
    revision,
    matches,
    results,
    steps,
    scope,
    everywhere: scope.flatMap(resultsOf), // unfiltered, on all machines
    fastest: fastestOfEachCase(results),
    filtered: FILTERS.some((key) => state[key]),
  };
  return { ...view, picked: pickedResult(view) };
}
