// The answers on the screen: advice, the worksheet of a series, and each target with its routes.

import { downloadWorksheet, share } from "./actions.js";
import { advice, isSeries, members, model, ownSheet, seriesSets, worksheet, worksheetRank } from "./answers.js";
import { adviceCards, ownCards, routeCards } from "./cards.js";
import { button, el, problem } from "./dom.js";
import { WORKSHEET, print } from "./paper.js";
import { matrix, targetNotes } from "./recipe.js";
import { routeViews } from "./route.js";
import { enter, state, type } from "./state.js";
import { UNCHECKED, chem, short, sum } from "./text.js";

const meaning = () =>
  model().value?.fine_tuned
    ? "A probability says how likely your group is to use a set, or the literature where the group has no habit; not whether the synthesis works."
    : "A probability says how likely the literature is to use a set, not whether the synthesis works.";

const header = (label, name, control) => el("header", {}, el("div", {}, el("p.eyebrow", {}, label), el("h2", {}, name)), control);
const shareButton = () => button(state.copied ? "Link copied" : "Copy link", () => share());

export function runFacts({ temperature_c: temperature, time_h: hours, atmosphere, found, outcome }) {
  const phases = Array.isArray(found) ? found.map(({ name, fraction }) => (fraction === null ? name : `${name} ${short(100 * fraction)}%`)).join(", ") : found;
  const amount = (value, unit) => value && (Number(value) ? `${value} ${unit}` : value);
  return chem([amount(temperature, "°C"), amount(hours, "h"), atmosphere, outcome, phases && `found ${phases}`].filter(Boolean).join(" · "));
}

function stability({ status, reason, competes_with: rivals }) {
  const unsaid = rivals.filter((name) => !reason.includes(name));
  return el(
    "p.stability",
    {},
    el(`span.flag.${["known", "near known"].includes(status) ? "tried" : "doubt"}`, {}, status),
    chem(reason + (unsaid.length ? ` It competes with ${rivals.join(" + ")}.` : "")),
  );
}

function ownSet() {
  const onsubmit = (event) => {
    event.preventDefault();
    enter({ worksheetBy: "", open: { ...state.open, own: true } }, "own");
  };
  const value = state.typed.own ?? state.own;
  const field = el("input", { value, oninput: (event) => type("own", event.target.value), placeholder: "e.g. BaO2 + TiO2", spellcheck: false, autocapitalize: "off" });
  return el("form.own", { onsubmit }, el("label", {}, "Or a set of your own", field), el("button", {}, "Weigh it"));
}

function resultCard(result) {
  const alone = !isSeries();
  return el(
    "article.card.result",
    {},
    result.reading ? header("Read as", chem(result.reading), alone && shareButton()) : header("Could not read", result.target),
    alone && result.reading && result.reading !== result.target && el("p.hint", {}, `Entered as ${result.target}`),
    result.stability && !result.error?.includes(result.stability.reason) && stability(result.stability),
    problem(result.error),
    targetNotes({ ...result, notes: result.notes.filter((note) => !worksheet().value?.notes.includes(note)) }),
    result.routes.length > 0 && result === members()[0] && el("p.hint", {}, meaning()),
    el("div.routes", {}, routeViews(routeCards(result))),
    alone && result.reading && [el("div", {}, routeViews(ownCards()), problem(ownSheet().error)), ownSet()],
  );
}

function worksheetCard() {
  const { value, error } = worksheet();
  const sets = seriesSets();
  const choices = [...sets.map((set, at) => el("option", { value: set }, `${at + 1}. ${set}`)), state.own.trim() && el("option", { value: "" }, `Your own: ${state.own}`)];
  const onchange = (event) => enter({ worksheetBy: event.target.value });
  return el(
    "article.card.series",
    {},
    header("Worksheet", `A series of ${members().length}`, shareButton()),
    el("label", {}, "Route", el("select", { value: sets[worksheetRank() - 1] ?? "", onchange }, choices)),
    problem(error),
    el("div", {}, value && matrix(value, false)),
    value && el("div.actions", {}, button("Print worksheet", () => print(WORKSHEET), ".primary"), button("Download for Excel", () => downloadWorksheet())),
    ownSet(),
  );
}

function adviceCard(run) {
  const { value, error } = advice();
  return el(
    "article.card.advice",
    { id: "advice" },
    header("What to try next", chem(run.target), button("Close", () => enter({ advised: null }))),
    el("p", {}, "After ", sum(run.precursors.join(" + ")), ": ", runFacts(run)),
    problem(error),
    el("p.hint", {}, value?.length === 0 ? "Only the target was found, so there is nothing to change." : `Best first, ${UNCHECKED}.`),
    el("div.routes", {}, routeViews(adviceCards())),
  );
}

export const answerViews = () => [state.advised && adviceCard(state.advised), isSeries() && worksheetCard(), members().map(resultCard)];
