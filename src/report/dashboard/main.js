// The controls, and drawing the page whenever the address changes.
"use strict";

function renderPlace({ revision, unknown }) {
  const signs = { failed: "✕ ", undecided: "? " };
  const marked = ({ outcome }, text) => (signs[outcome] ?? "") + text;
  const machineOptions = machines.map(({ name, revisions: own }) => [
    name,
    marked(own.at(-1), name),
  ]);
  const own = revision.machine.revisions;
  const runOptions = own.map((r) => [r.title, marked(r, r.title)]).reverse();
  const openRun = (title) => go(placeOf(own.find((r) => r.title === title)));
  fill(
    "where",
    machines.length > 1
      ? choice("Machine", machineOptions, revision.machine.name, (machine) =>
          go({ machine, run: "" }),
        )
      : h("span", revision.machine.name),
    own.length > 1 ? choice("Run", runOptions, revision.title, openRun) : h("b", revision.title),
    revision.title !== revision.facts.run.date &&
      h("span.muted", revision.facts.run.date.slice(0, 10)),
  );
  document.title = `kbench: ${marked(revision, revision.title)}`;
  const shown = `This is ${revision.title} on ${revision.machine.name}.`;
  fill("unknown", unknown.length && `These reports have no ${unknown.join(" and no ")}. ${shown}`);
  document.getElementById("emulated").hidden = !isEmulated(revision);
}

function renderFilters({ state, revision, results, everywhere, filtered }) {
  const filter = (key, label, order) => {
    const values = unique([...everywhere.map((result) => result[key]), state[key]]).filter(Boolean);
    const options = [["", `All ${label.toLowerCase()}`], ...values.sort(order).map((v) => [v, v])];
    return choice(label, options, state[key] ?? "", (value) => go({ [key]: value }));
  };
  fill(
    "choices",
    filter("op", "Ops", naturalOrder),
    filter("dtype", "Dtypes", dtypeOrder),
    filter("impl", "Implementations", naturalOrder),
  );
  const search = document.getElementById("search");
  if (search.value !== (state.q ?? "")) search.value = state.q ?? "";
  document.getElementById("clear").hidden = !filtered;
  const total = plural(revision.rows.length, "result");
  fill("matching", filtered ? `${counted(results.length)} of ${total}` : total);
}

const PARTS = [
  renderPlace,
  renderHealth,
  renderChanges,
  renderHeadroom,
  renderFilters,
  renderFailures,
  renderTuning,
  renderGate,
  renderKinds,
  renderThroughput,
  renderHistory,
  renderHeatmap,
  renderAccuracy,
  renderMachines,
  renderSteps,
  renderLeniency,
  renderResults,
  renderSources,
];

function render() {
  keepingFocus(() => {
    const view = currentView();
    for (const part of PARTS) part(view);
    drawCharts();
  });
}

document.getElementById("filters").onsubmit = (event) => event.preventDefault();
document.getElementById("search").oninput = ({ target }) =>
  go({ q: target.value }, { typing: true });
document.getElementById("search").onchange = () => history.replaceState(null, "");
document.getElementById("clear").onclick = () => go(without(FILTERS));
addEventListener("popstate", render);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", render);
render();
