// The second card: what changed?
"use strict";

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

// A change under the threshold is still a change, so those are listed too, after the rest.
function gateChanges(view) {
  const [worst] = gatesInView(view);
  if (!worst) return false;
  const lines = byUrgency(view.everywhere.filter((r) => r.verdict && view.matches(r)));
  const verdicts = groupBy(lines, (result) => result.verdict);
  const counts = [...verdicts].map(
    ([verdict, own]) =>
      `${counted(own.length)} ${verdict === "unchanged" ? "within the threshold" : verdict}`,
  );
  const untimed = view.scope.flatMap(untimedKernels).length;
  const [tone, sign] = BADGES[worst.outcome];
  return {
    tone,
    lines,
    isNews: worst.outcome !== "passed" || verdicts.has("faster"),
    headline: `${sign} ${gatePhrase(worst)}`,
    summary: present([counts, untimed && `${plural(untimed, "kernel")} not timed`]).join(" · "),
    draw: (r) =>
      line(
        [resultLink(r, r.caseName, "gate"), h("small", origin(view, r))],
        badge(r.verdict, r.ratio.median ? change(r.ratio.median) : r.verdict),
      ),
  };
}

// Shows the history as it stands: the link opens the last run that timed the result.
function stepLink(step) {
  const timesIt = ({ rows }) => rows.some((row) => row[0] === step.number && rowIsTimed(row));
  const revision = step.revision.track.revisions.findLast(timesIt);
  return resultLink({ ...step, revision }, step.name, "history");
}

function stepChanges({ steps }) {
  if (!steps.length) return false;
  const count = (test) => steps.filter(test).length;
  const recent = count((step) => step.recent);
  const slower = count(({ ratio }) => ratio > 1);
  const since = (step) =>
    present([
      step.others && `and ${step.others} more`,
      `since ${step.revision.title}`,
      step.recent && "too new to have lasted",
    ]).join(", ");
  const key = ({ revision, ratio, builtIn, impl }) =>
    `${revision.order} ${ratio > 1} ${builtIn ? "" : impl}`;
  return {
    tone: slower ? "unsure" : "good",
    lines: onePerKernel(steps, key),
    headline: present([
      recent && plural(recent, "new slowdown"),
      recent < steps.length && plural(steps.length - recent, "lasting step"),
    ]).join(", "),
    summary: `${counted(slower)} slower · ${counted(steps.length - slower)} faster · newest first`,
    draw: (step) => line([stepLink(step), h("small", since(step))], ratioBadge(step.ratio)),
  };
}

function driftChanges({ revision, results }) {
  const previous = revision.track.revisions.findLast(
    (r) => r.order < revision.order && hasTimes(r),
  );
  if (!previous || isEmulated(revision)) return false;
  const before = new Map(timedOnce(resultsOf(previous)).map((r) => [r.name, r.ns.median]));
  const moves = timedOnce(results)
    .filter(({ name }) => before.has(name))
    .map((result) => ({ result, ratio: result.ns.median / before.get(result.name) }));
  return (
    moves.length && {
      headline: "No lasting step",
      summary: `Largest moves since ${previous.title}. Separate runs are noisy: only a gate can confirm one.`,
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
    (gate.isNews && gate) ||
    stepChanges(view) ||
    gate ||
    driftChanges(view) || {
      headline: "Nothing to compare",
      summary:
        "Add a report of kbench gate, or timed reports of other commits, to see changes here.",
    };
  answer("changes", { question: "What changed?", ...found, footer: footer.length && footer });
}
