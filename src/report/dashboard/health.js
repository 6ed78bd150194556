// The first card: did anything fail?
"use strict";

// A track that is out of use cannot mend its last failure, so that one is named.
function earlierFailures(view) {
  const failing = revisions.filter((r) => hasFailed(r) && !view.scope.includes(r));
  if (!failing.length) return "";
  const last = failing.at(-1);
  const unmended = failing.filter(
    (r) => newestRevisions.includes(r) && !presentRevisions.includes(r),
  );
  return [
    `${plural(failing.length, "other run")} had failures, last `,
    link(last.title, placeOf(last)),
    ".",
    unmended.map((r) => [
      " ",
      link(r.track.name, placeOf(r)),
      ` has not run since ${r.title} failed.`,
    ]),
  ];
}

const hasPassed = (r) => r.status === "ok" && !isOpen(r) && !isBase(r);

// By machine where there are several, and else by implementation.
function passedLines(view) {
  const several = view.scope.length > 1;
  const groups = groupBy(pluginsFirst(view.everywhere.filter(hasPassed)), (r) =>
    several ? r.revision : r.impl,
  );
  return [...groups].map(([key, own]) => {
    const name = several
      ? [
          link(machines.length > 1 ? key.track.name : key.title, placeOf(key)),
          h("small", unique(own.map((r) => r.impl)).join(", ")),
        ]
      : link(code(key), { ...without(FILTERS), impl: key }, "results");
    return line(name, badge("ok", counted(own.length)));
  });
}

function coverage(view, results) {
  const count = (test) => results.filter(test).length;
  const passed = count(hasPassed);
  const parts = [
    [passed, "passed"],
    [count((r) => r.verdict === "could not tell"), "could not tell"],
    [count((r) => r.status === "refused"), "refused by the system"],
    [count((r) => r.relaxed), "relaxed"],
    [count((r) => r.status === "skipped"), "skipped"],
    [sum(results.map((r) => r.checks)), "kernel calls checked"],
  ];
  const phrases = parts
    .filter(([number]) => number)
    .map(([number, what]) => `${counted(number)} ${what}`);
  const branches = (key) => counted(sum(results.map((r) => r.branches[key])));
  if (count((r) => r.branches.distinct))
    phrases.push(`${branches("distinctReached")} of ${branches("distinct")} branches reached`);
  phrases.push(...unique(gatesInView(view).map(gatePhrase)));
  return { passed, summary: phrases.join(" · ") };
}

// What keeps a run that failed nothing from passing.
function openLines({ scope, everywhere }) {
  return [
    ...scope
      .flatMap(untimedKernels)
      .map((kernel) => line(code(kernel), badge("undecided", "not timed"))),
    ...everywhere.filter(isOpen).map((r) => line(code(r.name), badge(r.verdict || r.status))),
  ];
}

// No filter can hide a failure from this answer.
function renderHealth(view) {
  const results = view.everywhere.filter((r) => !isBase(r) || r.status !== "ok");
  const wrong = results.filter(isWrong),
    slower = results.filter(isRegression);
  const { passed, summary } = coverage(view, results);
  const common = { question: "Did anything fail?", summary, footer: earlierFailures(view) };
  if (wrong.length + slower.length === 0) {
    if (view.scope.some(({ outcome }) => outcome === "undecided"))
      return answer("health", {
        ...common,
        tone: "unsure",
        headline: "? Could not tell",
        lines: openLines(view),
      });
    const headline = passed ? "✓ Nothing failed" : "Nothing was checked";
    const tone = passed ? "good" : "unsure";
    return answer("health", { ...common, tone, headline, lines: passedLines(view) });
  }
  const counts = [
    [wrong, "failed"],
    [slower, "slower"],
  ].filter(([list]) => list.length);
  const draw = (own) => {
    const [first] = own;
    const [text, section, mark] = isWrong(first)
      ? [kernelName(own), "failures", badge("failed", `${counted(own.length)} failed`)]
      : [first.name, "gate", ratioBadge(first.ratio.median)];
    return line(
      [
        resultLink(first, text, section),
        h(
          "small",
          present([
            isRegression(first) && own.length > 1 && `and ${own.length - 1} more`,
            origin(view, first),
          ]).join(", "),
        ),
      ],
      mark,
    );
  };
  return answer("health", {
    ...common,
    tone: "bad",
    lines: [...byFailingKernel(pluginsFirst(wrong)), ...byFailingKernel(byUrgency(slower))],
    draw,
    headline: `✕ ${counts.map(([list, word]) => `${counted(list.length)} ${word}`).join(", ")}`,
  });
}
