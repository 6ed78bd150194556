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

const currentState = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// Setting location.hash to nothing would jump to the top of the page. All the letters of one search
// share an entry in the browser's history.
function go(changes, { typing = false, reveal } = {}) {
  const continues = typing && history.state?.typing;
  history[continues ? "replaceState" : "pushState"]({ typing }, "", addressWith(changes));
  render();
  if (!reveal) return;
  focusOn(document.getElementById(reveal));
  document.getElementById(reveal).scrollIntoView({ block: "nearest" });
}

// The newest revision is left unnamed, so that a bookmark follows it.
function placeOf(revision) {
  return {
    machine: machines.length > 1 ? revision.machine.name : "",
    run: revision === revision.machine.revisions.at(-1) ? "" : revision.title,
  };
}

// Unasked, open on bad news, or else on real hardware, and the newest of those. `unknown` says what
// the address names that these reports lack.
function chosenRevision(state) {
  const machine = machines.find(({ name }) => name === state.machine);
  const own = machine?.revisions ?? revisions;
  const named =
    state.run &&
    (own.findLast(({ title }) => title === state.run) ??
      own.findLast(({ commit }) => commit === state.run));
  const badness = (r) => 2 * ["undecided", "failed"].indexOf(r.outcome) + !isEmulated(r);
  const rank = (r) => -badness(r) * revisions.length - r.order;
  const revision = named || (machine?.revisions.at(-1) ?? least(presentRevisions, rank));
  const unknown = present([
    state.machine && !machine && `machine “${state.machine}”`,
    state.run && !named && `run “${state.run}”`,
  ]);
  return { revision, unknown };
}

// A search word may come from the name with the implementation, or from the one without.
function filtersHiding(state, series) {
  const words = (state.q ?? "").toLowerCase().split(/\s+/);
  const isFound = () => {
    const names = `${series.name} ${series.caseName}`.toLowerCase();
    return words.every((word) => names.includes(word));
  };
  return FILTERS.filter(
    (key) => state[key] && (key === "q" ? !isFound() : series[key] !== state[key]),
  );
}

const without = (keys) => Object.fromEntries(keys.map((key) => [key, ""]));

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
    timed.find(({ winner }) => winner) ??
    least(fastest, (result) => result.ofCeiling || Infinity)
  );
}

function currentView() {
  const state = currentState();
  const { revision, unknown } = chosenRevision(state);
  const matches = (series) => filtersHiding(state, series).length === 0;
  const scope = presentRevisions.includes(revision) ? presentRevisions : [revision];
  const results = resultsOf(revision).filter(matches);
  const steps = allSteps
    .filter((step) => step.revision.machine === revision.machine && matches(step))
    .filter((step) => step.revision.order <= revision.order)
    .sort((a, b) => b.revision.order - a.revision.order || b.ratio - a.ratio);
  const view = {
    state,
    revision,
    unknown,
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
