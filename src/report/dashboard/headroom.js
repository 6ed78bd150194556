// The third card: what is furthest from the ceiling?
"use strict";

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

// A plug-in is listed even where one of kbench's own kernels is faster, and before those.
function renderHeadroom(view) {
  const question = "What is furthest from the ceiling?";
  const plugins = timedOnce(view.results).filter(({ builtIn }) => !builtIn);
  const measured = unique([...plugins, ...view.fastest]).filter((r) => r.ofCeiling);
  if (!measured.length || isEmulated(view.revision))
    return answer("headroom", { question, ...withoutCeiling(view) });
  const worstFirst = sortedBy(measured, (result) => result.ofCeiling);
  const near = measured.filter(({ ofCeiling }) => ofCeiling >= 0.9).length;
  const mean = geometricMean(measured.map(({ ofCeiling }) => ofCeiling));
  const about = (r) =>
    present([r.impl, duration(r.ns.median), r.others && `worst of ${r.others + 1}`]).join(", ");
  return answer("headroom", {
    question,
    lines: pluginsFirst(onePerKernel(worstFirst, ({ builtIn, impl }) => (builtIn ? "" : impl))),
    headline: `${percent(worstFirst[0].ofCeiling)} at worst`,
    summary: `${percent(mean)} on average · ${counted(near)} of ${counted(measured.length)} at 90% or more`,
    draw: (r) =>
      line(
        [resultLink(r, r.caseName), h("small", about(r))],
        meter(r.ofCeiling),
        h("b", percent(r.ofCeiling)),
      ),
  });
}
