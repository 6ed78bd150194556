// Numbers as people read them, and small helpers for lists.
"use strict";

const counted = (count) => count.toLocaleString("en");
const plural = (count, word) => `${counted(count)} ${word}${count === 1 ? "" : "s"}`;
const figure = (value) => (value >= 100 ? value.toFixed(0) : value.toPrecision(3));
const percent = (share) => `${Math.round(100 * share)}%`;
const times = (ratio) => `${ratio.toFixed(ratio < 10 ? 1 : 0)}×`;

function scaled(value, base, units, digits) {
  let unit = 0;
  for (; value >= base && unit < units.length - 1; unit++) value /= base;
  return digits(value) + units[unit];
}

const brief = (value) => String(Number(value.toPrecision(3)));
const duration = (ns) => scaled(ns, 1000, [" ns", " µs", " ms", " s"], figure);
const bytes = (count) => scaled(count, 1024, [" B", " KiB", " MiB", " GiB"], brief);
const elements = (count) => scaled(count, 1000, ["", "k", "M", "G"], brief);

const threshold = (share) => `${Number((100 * share).toPrecision(6))}%`;

function change(ratio) {
  if (!Number.isFinite(ratio)) return "∞";
  return `${ratio < 1 ? "−" : "+"}${Math.abs(100 * (ratio - 1)).toFixed(1)}%`;
}

const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;
const unique = (items) => [...new Set(items)];
const sum = (values) => values.reduce((total, value) => total + value, 0);
const geometricMean = (values) => Math.exp(sum(values.map(Math.log)) / values.length);
const sortedBy = (items, key) => [...items].sort((a, b) => key(a) - key(b));
const least = (items, key) => items.reduce((a, b) => (key(b) < key(a) ? b : a), items[0]);

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    const name = key(item);
    if (groups.has(name)) groups.get(name).push(item);
    else groups.set(name, [item]);
  }
  return groups;
}
