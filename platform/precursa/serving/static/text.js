// Formulas and numbers as a chemist writes them.

import { el } from "./dom.js";

// After a symbol or a bracket: a charge (Eu2+), or an amount, perhaps with a variable (O3-δ, La1-x).
const SCRIPT = /(?<=[A-Z][a-z]?|[)\]])(?:(\d[+-])(?![\wδ(.])|(\d+(?:[./]\d+)?(?:[-+±][δxyz](?![a-z]))?))/g;
const HYDRATE_DOT = /(?<=[A-Za-z)\]](?:[1-9]\d*)?)\.(?=(?:\d+(?:\.\d+)?)?H2O\b)/g;

export const UNCHECKED = "from rules that were written by a language model and not checked";

export function chem(written) {
  const text = written.replace(HYDRATE_DOT, "·");
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(SCRIPT)) {
    parts.push(text.slice(done, match.index), el(match[1] ? "sup" : "sub", {}, match[0]));
    done = match.index + match[0].length;
  }
  return el("span", {}, parts, text.slice(done));
}

// Lines may break between the terms of a sum, never inside one.
export const sum = (text) =>
  el("span", {}, text.split(/( [+→] )/).map((part, at) => (at % 2 ? part : el("span.term", {}, chem(part)))));

export const setOf = (route) => route.precursors.join(" + ");
export const short = (value) => String(Number(value.toPrecision(4)));
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share) => (share < 0.001 ? "<0.1%" : share > 0.999 ? ">99.9%" : `${(100 * share).toFixed(1)}%`);
export const shares = (byElement) => Object.entries(byElement).map(([symbol, share]) => `${symbol}=${short(100 * share)}%`);

// To 0.1 mg, but a trace dopant keeps three figures.
export const mass = (grams) => grams.toFixed(grams > 0 ? Math.min(20, Math.max(4, 2 - Math.floor(Math.log10(grams)))) : 4);

export const list = (name, items, view = chem) => items.length > 0 && el(name, {}, items.map((item) => el("li", {}, view(item))));

// Each cell is its classes, then its content.
export const row = (tag, cells) => el("tr", {}, cells.filter(Boolean).map(([name, ...content]) => el(tag + name, {}, content)));
