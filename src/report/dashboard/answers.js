// The cards at the top of the page, each of which answers one question.
"use strict";

const LISTED = 5;

function answer(
  id,
  { question, tone = "plain", headline, summary, lines = [], draw = (made) => made, footer },
) {
  document.getElementById(id).dataset.tone = tone;
  const list = h("ul");
  fill(
    id,
    h("h2", question),
    h("p.headline", headline),
    summary && note(summary),
    lines.length && [list, paged(list, lines, (item) => h("li", draw(item)), LISTED)],
    footer && note(footer),
  );
}

const line = (name, ...value) => [h("span.name", name), h("span.value", value)];

// One kernel's many sizes and layouts would crowd out the others, so its first stands for all.
function onePerKernel(items, extraKey = () => "") {
  const kernels = groupBy(items, (item) => `${item.op}/${item.dtype} ${extraKey(item)}`);
  return [...kernels.values()].map(([first, ...others]) => ({ ...first, others: others.length }));
}

const byUrgency = (results) => {
  const kinds = ["slower", "could not tell", "faster", "unchanged"];
  const size = (result) => Math.tanh(Math.abs(Math.log(result.ratio.median || 1))) / 2;
  return sortedBy(results, (result) => kinds.indexOf(result.verdict) - size(result));
};

const OUTCOMES = ["failed", "undecided", "empty", "passed"];
const gatesInView = ({ scope }) =>
  sortedBy(scope.flatMap(gatesOf), ({ outcome }) => OUTCOMES.indexOf(outcome));
const gatePhrase = ({ outcome, run }) => `Gate ${outcome} at ${threshold(run.threshold)}`;
