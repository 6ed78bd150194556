// Page elements. Text only ever becomes text nodes, never markup.
"use strict";

const present = (children) => children.flat(Infinity).filter(Boolean);

// h("td.number", {title: "…"}, "text", child, [children]); the attributes are optional.
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false) node.setAttribute(name, value);
  }
  for (const child of present(children)) node.append(child);
  return node;
}

// A section with nothing to say is hidden.
function fill(id, ...children) {
  const section = document.getElementById(id);
  section.replaceChildren(...present(children));
  section.hidden = !section.firstChild;
}

const heading = (title, ...controls) =>
  h("div.heading", h("h2", title), h("div.controls", controls));
const note = (...text) => h("p.muted", text);

function link(text, changes, reveal) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes, { reveal });
  };
  return h("a", { href: addressWith(changes), onclick }, text);
}

// Long names break after a slash.
const code = (name) =>
  h(
    "code",
    name.split(/(?<=\/)/).map((part) => [part, h("wbr")]),
  );

// Opens the result's run, and lifts any filter that would hide it there.
function resultLink(result, text = result.name, reveal = "throughput") {
  if (reveal === "throughput" && !isPlottable(result)) return code(text);
  const lifted = without(filtersHiding(currentState(), result));
  return link(code(text), { ...placeOf(result.revision), ...lifted, pick: result.name }, reveal);
}

// `options` are [value, text] pairs.
function choice(label, options, chosen, choose) {
  const id = `choose-${label.toLowerCase().replaceAll(" ", "-")}`;
  const items = options.map(([value, text]) =>
    h("option", { value, selected: value === chosen }, text),
  );
  const onchange = (event) => choose(event.target.value);
  return h("select", { id, "aria-label": label, title: label, onchange }, items);
}

// Each state has a sign and a word, so that colour is never needed.
const BADGES = {
  ok: ["good", "✓"],
  failed: ["bad", "✕"],
  skipped: ["plain", "–"],
  passed: ["good", "✓"],
  undecided: ["unsure", "?"],
  empty: ["unsure", "?"],
  refused: ["unsure", "?"],
  faster: ["good", "▼"],
  slower: ["bad", "▲"],
  unchanged: ["plain", "="],
  "could not tell": ["unsure", "?"],
};
const badge = (state, text = state) =>
  h(`span.badge.${BADGES[state][0]}`, `${BADGES[state][1]} ${text}`);
const ratioBadge = (ratio) => badge(ratio > 1 ? "slower" : "faster", change(ratio));

function meter(share) {
  return h("span.meter", h("span", { style: `width:${Math.min(100, 100 * share)}%` }));
}

// Adds `first` items to `container`, and gives a button that adds more.
function paged(container, items, draw, first) {
  let shown = 0;
  const button = h("button.more", { onclick: () => focusOn(show(200)[0]) });
  function show(count) {
    const added = items.slice(shown, shown + count).map(draw);
    container.append(...added);
    shown += count;
    button.hidden = shown >= items.length;
    button.textContent = `Show more (${counted(items.length - shown)} left)`;
    return added;
  }
  show(first);
  return button;
}

// A column is {title, cell(item), kind}. Columns that are empty in every row are left out.
function table(columns, items, first) {
  const used = columns.filter(({ has }) => !has || items.some(has));
  const cells = (item) =>
    used.map(({ cell, has, kind = "" }) => h(`td.${kind}`, (!has || has(item)) && cell(item)));
  const body = h("tbody");
  const more = paged(body, items, (item) => h("tr", cells(item)), first);
  const titles = used.map(({ title, kind = "" }) => h(`th.${kind}`, { scope: "col" }, title));
  return [h("div.scroll", h("table", h("thead", h("tr", titles)), body)), more];
}

// Which machine and run, where the view spans several.
function origin(view, { revision }) {
  if (view.scope.length === 1) return "";
  return machines.length > 1 ? `${revision.machine.name}, ${revision.title}` : revision.title;
}

// What a chart shows, and where that was measured.
const chartTitle = (name, track) => h("h3", code(name), ` on ${track.name}`);

const emulationMark = (revision) => isEmulated(revision) && badge("could not tell", "emulated");
