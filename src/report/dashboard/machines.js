// The same cases on each machine and build, side by side.
"use strict";

// The track's times for the commit in view, or else its newest.
function revisionToCompare(track, shown) {
  const timed = track.revisions.filter((r) => hasTimes(r) && !isEmulated(r));
  if (timed.includes(shown)) return shown;
  return timed.findLast(({ commit }) => commit && commit === shown.commit) ?? timed.at(-1);
}

function renderMachines({ revision, matches }) {
  const compared = present(
    unique([revision.track, ...tracks]).map((track) => revisionToCompare(track, revision)),
  );
  if (compared.length < 2) return fill("machines");
  const rows = compared.flatMap((own) => {
    const timed = timedOnce(resultsOf(own).filter((r) => matches(r) && !isBase(r)));
    const plugins = timed.filter(({ builtIn }) => !builtIn);
    return [...plugins, ...fastestOfEachCase(timed.filter(({ builtIn }) => builtIn))];
  });
  const rowName = (result) => (result.builtIn ? result.caseName : result.name);
  const cases = [...groupBy(rows, rowName).values()].filter((own) => own.length > 1);
  const column = (own) => {
    const resultOn = (results) => results.find((result) => result.revision === own);
    const cell = (results) => {
      const { ns, impl } = resultOn(results);
      const ratio = ns.median / least(results, (r) => r.ns.median).ns.median;
      return [duration(ns.median), h("small", `${impl}, ${ratio > 1 ? change(ratio) : "fastest"}`)];
    };
    const title = [link(own.track.name, placeOf(own)), h("small", own.title)];
    return { title, kind: "number", has: resultOn, cell };
  };
  return fill(
    "machines",
    cases.length && [
      heading("Side by side"),
      table(
        [{ title: "Case", cell: ([first]) => code(rowName(first)) }, ...compared.map(column)],
        cases,
        10,
      ),
      note(
        "Plug-ins, and then each case's fastest built-in kernel. These are separate runs, so small differences mean nothing.",
      ),
    ],
  );
}
