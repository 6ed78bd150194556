// The three questions at the top: did anything fail, what changed, what is furthest from the ceiling.
"use strict";

const LISTED = 5;

function answer(
  id,
  { question, tone = "plain", headline, summary, lines = [], draw = (made) => made, footer },
) {
  document.getElementById(id).dataset.tone = tone;
  fill(
    id,
    h("h2", question),
    h("p.headline", headline),
    summary && note(summary),
    lines.length &&
      h(
        "ul",
        lines.slice(0, LISTED).map((line) => h("li", draw(line))),
      ),
    footer && note(footer),
  );
}

const line = (name, ...value) => [h("span.name", name), h("span.value", value)];

// One kernel's many sizes and layouts would crowd out the others, so its first stands for all.
function onePerKernel(items, extraKey = () => "") {
  const kernels = groupBy(items, (item) => `${item.op}/${item.dtype} ${extraKey(item)}`);
  return [...kernels.values()].map(([first, ...others]) => ({ ...first, others: others.length }));
}

function earlierFailures(view) {
  const failing = revisions.filter((r) => r.failures && !view.scope.includes(r));
  if (!failing.length) return "";
  const last = failing.at(-1);
  return [
    `${plural(failing.length, "other run")} had failures, last `,
    link(last.title, placeOf(last)),
    ".",
  ];
}

const hasPassed = (r) => r.status === "ok" && r.verdict !== "could not tell" && !isBase(r);

// By machine where there are several, and else by implementation.
function passedLines(view) {
  const several = view.scope.length > 1;
  const groups = groupBy(view.everywhere.filter(hasPassed), (r) => (several ? r.revision : r.impl));
  return [...groups].map(([key, own]) => {
    const name = several
      ? [
          link(machines.length > 1 ? key.machine.name : key.title, placeOf(key)),
          h("small", unique(own.map((r) => r.impl)).join(", ")),
        ]
      : link(code(key), { impl: key }, "results");
    return line(name, badge("ok", counted(own.length)));
  });
}

function coverage(results) {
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
  if (count((r) => r.branches.found))
    phrases.push(`${branches("reached")} of ${branches("found")} branches reached`);
  return { passed, summary: phrases.join(" · ") };
}

// What keeps a run that failed nothing from passing.
function openLines(view) {
  const untimed = view.scope.flatMap(({ reports }) => reports.flatMap((report) => report.untimed));
  const open = view.everywhere.filter(
    (r) => r.status === "refused" || r.verdict === "could not tell",
  );
  return [
    ...untimed.map((kernel) => line(code(kernel), badge("could not tell", "not timed"))),
    ...open.map((r) => line(code(r.name), badge(r.verdict || r.status))),
  ];
}

// No filter can hide a failure from this answer.
function renderHealth(view) {
  const results = view.everywhere.filter((r) => !isBase(r) || r.status !== "ok");
  const wrong = results.filter(isWrong),
    slower = results.filter(isRegression);
  const { passed, summary } = coverage(results);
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
    return line([resultLink(first, text, section), h("small", origin(view, first))], mark);
  };
  return answer("health", {
    ...common,
    tone: "bad",
    lines: [...byFailingKernel(wrong), ...byFailingKernel(byUrgency(slower))],
    draw,
    headline: `✕ ${counts.map(([list, word]) => `${counted(list.length)} ${word}`).join(", ")}`,
  });
}

function hashChanges(view) {
  const lines = view.everywhere.filter((result) => result.hashChanged);
  return (
    lines.length && {
      tone: "bad",
      lines,
      headline: `✕ ${plural(lines.length, "output")} changed`,
      summary: "Same case, other bits than in an earlier run. A case has only one right hash.",
      draw: (result) => line(code(result.name), badge("failed", "new hash")),
    }
  );
}

const byUrgency = (results) => {
  const kinds = ["slower", "could not tell", "faster", "unchanged"];
  const size = (result) => Math.tanh(Math.abs(Math.log(result.ratio.median || 1))) / 2;
  return sortedBy(results, (result) => kinds.indexOf(result.verdict) - size(result));
};

function gateChanges(view) {
  const judged = byUrgency(view.everywhere.filter((r) => r.verdict && view.matches(r)));
  const verdicts = groupBy(judged, (result) => result.verdict);
  const lines = judged.filter(({ verdict }) => verdict !== "unchanged");
  const counts = [...verdicts].map(([verdict, list]) => `${counted(list.length)} ${verdict}`);
  const split = lines.length ? 1 : 0;
  return (
    judged.length && {
      tone: lines.length ? BADGES[lines[0].verdict][0] : "plain",
      lines,
      headline: lines.length ? counts[0] : "No change in speed",
      summary: [...counts.slice(split), "timed side by side with the base"].join(" · "),
      draw: (r) =>
        line(
          [resultLink(r, r.caseName, "gate"), h("small", origin(view, r))],
          badge(r.verdict, r.ratio.median ? change(r.ratio.median) : r.verdict),
        ),
    }
  );
}

// Shows the history as it stands, not the run in which the step came.
const stepLink = (step) => link(code(step.name), { pick: step.name }, "history");

function stepChanges(view) {
  const { steps } = view;
  const slower = steps.filter(({ ratio }) => ratio > 1).length;
  return (
    steps.length && {
      tone: steps[0].ratio > 1 ? "unsure" : "good",
      lines: onePerKernel(steps, ({ revision, ratio }) => `${revision.order} ${ratio > 1}`),
      headline: plural(steps.length, "lasting step"),
      summary: `${counted(slower)} slower · ${counted(steps.length - slower)} faster · newest first`,
      draw: (step) =>
        line(
          [
            stepLink(step),
            h(
              "small",
              `${step.others ? `and ${step.others} more, ` : ""}since ${step.revision.title}`,
            ),
          ],
          ratioBadge(step.ratio),
        ),
    }
  );
}

function driftChanges({ revision, results }) {
  if (!revision.previous || isEmulated(revision)) return false;
  const before = new Map(timedOnce(resultsOf(revision.previous)).map((r) => [r.name, r.ns.median]));
  const moves = timedOnce(results)
    .filter(({ name }) => before.has(name))
    .map((result) => ({ result, ratio: result.ns.median / before.get(result.name) }));
  return (
    moves.length && {
      headline: "No lasting step",
      summary: `Largest moves since ${revision.previous.title}. Separate runs are noisy: only a gate can confirm one.`,
      lines: sortedBy(moves, ({ ratio }) => -Math.abs(Math.log(ratio))),
      draw: ({ result, ratio }) =>
        line(resultLink(result, result.name, "history"), h("span.muted", change(ratio))),
    }
  );
}

function missingResults({ revision, matches }) {
  const here = new Set(revision.rows.map(([series]) => series));
  const before = (revision.previous?.rows ?? []).map(([series]) => allSeries[series]);
  const gone = before.filter((series) => !here.has(series.number) && matches(series));
  return (
    gone.length && [
      `This run lacks ${plural(gone.length, "result")} of the one before, such as `,
      code(gone[0].name),
      ".",
    ]
  );
}

function stepsElsewhere({ revision, matches }) {
  const others = allSteps.filter(
    (step) => step.revision.machine !== revision.machine && matches(step),
  );
  return [...groupBy(others, (step) => step.revision.machine)].map(([{ name }, steps]) => [
    link(name, { machine: name, run: "", pick: "" }),
    ` has ${plural(steps.length, "step")}. `,
  ]);
}

function renderChanges(view) {
  const footer = present([stepsElsewhere(view), missingResults(view)]);
  const gate = gateChanges(view);
  const found = hashChanges(view) ||
    (gate.lines?.length && gate) ||
    stepChanges(view) ||
    gate ||
    driftChanges(view) || {
      headline: "Nothing to compare",
      summary:
        "Add a report of kbench gate, or timed reports of other commits, to see changes here.",
    };
  answer("changes", { question: "What changed?", ...found, footer: footer.length && footer });
}

function withoutCeiling({ revision, filtered }) {
  if (isEmulated(revision))
    return { headline: "Emulated", summary: "Times mean nothing on this machine." };
  const other = revision.machine.revisions.findLast(
    (r) => r !== revision && resultsOf(r).some((result) => result.ofCeiling),
  );
  return {
    headline: "Not measured",
    summary: filtered
      ? "No matching case was timed against the ceiling."
      : "kbench run times each kernel against a loop that only moves the same bytes.",
    footer: other && ["It was in ", link(other.title, placeOf(other)), "."],
  };
}

function renderHeadroom(view) {
  const question = "What is furthest from the ceiling?";
  const lines = sortedBy(
    view.fastest.filter((r) => r.ofCeiling),
    (result) => result.ofCeiling,
  );
  if (!lines.length || isEmulated(view.revision))
    return answer("headroom", { question, ...withoutCeiling(view) });
  const near = lines.filter(({ ofCeiling }) => ofCeiling >= 0.9).length;
  const mean = geometricMean(lines.map(({ ofCeiling }) => ofCeiling));
  return answer("headroom", {
    question,
    lines: onePerKernel(lines),
    headline: `${percent(lines[0].ofCeiling)} at worst`,
    summary: `${percent(mean)} on average · ${counted(near)} of ${plural(lines.length, "case")} at 90% or more`,
    draw: (r) => line(resultLink(r, r.caseName), meter(r.ofCeiling), h("b", percent(r.ofCeiling))),
  });
}
