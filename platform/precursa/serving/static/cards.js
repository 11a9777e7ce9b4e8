// Every route that the answers hold, each with the key by which it is opened and printed.

import { advice, members, ownSheet } from "./answers.js";
import { state } from "./state.js";
import { setOf } from "./text.js";

export const isOpen = ({ key, opensFirst = false }) => state.open[key] ?? opensFirst;

export function routeCards(result) {
  const cards = [...result.routes, ...result.two_step].map((route) => ({ key: `${result.target}: ${setOf(route)}${route.made_from ? " in two steps" : ""}`, result, route }));
  if (cards.length && !cards.some(({ key }) => state.open[key])) cards[0].opensFirst = members().length === 1;
  return cards;
}

export function ownCards() {
  const sheet = ownSheet().value;
  const route = sheet && { precursors: Object.keys(sheet.grams), sheet, cautions: sheet.cautions, procedure: sheet.procedure };
  return sheet ? [{ key: "own", result: members()[0], route, opensFirst: true }] : [];
}

export function adviceCards() {
  const target = state.advised?.target;
  return (advice().value ?? []).map(({ change, reason, route }, at) => {
    return { key: `advice ${at}`, result: { target, reading: target, notes: [] }, route, change, reason, opensFirst: at === 0 };
  });
}

export const allCards = () => [...adviceCards(), ...members().flatMap(routeCards), ...ownCards()];
