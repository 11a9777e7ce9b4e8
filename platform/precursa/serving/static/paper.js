// What is printed: a sheet for each synthesis, or the worksheet of a series.

import { isSeries, isWorking, settled, worksheet } from "./answers.js";
import { allCards, isOpen } from "./cards.js";
import { $, el, show } from "./dom.js";
import { matrix, recipe, stages, steps, targetNotes } from "./recipe.js";
import { enter, state } from "./state.js";
import { UNCHECKED, chem } from "./text.js";

export const WORKSHEET = "worksheet";
const SIZES_PT = [11, 10.5, 10, 9.5, 9, 8.5];
const PAGE_PX = (250 * 96) / 25.4; // what Letter, the shorter paper, has inside its margins, less a little

let chosen = null;

const blanks = (...labels) => el("div.blanks", {}, labels.map((label) => el("span", {}, label)));
const footer = (more = "") => el("p.hint", {}, `From precursa. Conditions are estimates from the literature${more}. Read each reagent's safety data sheet.`);

function routeSheets({ result, route, reason }) {
  return stages(route, result.reading).map(([made, each], at, all) =>
    el(
      "section.sheet",
      {},
      el("p.eyebrow", {}, "Weighing sheet", all.length > 1 && ` ${at + 1} of ${all.length}`),
      el("h1", {}, chem(made), each !== route && el("small", {}, "for ", chem(result.reading))),
      result.reading !== result.target && el("p.hint", {}, `Entered as ${result.target}`),
      blanks("Sample", "Date", "Weighed by"),
      reason && el("p", {}, chem(reason)),
      each === route && targetNotes(result),
      recipe(each, { onPaper: true }),
      steps(each.procedure ?? []),
      blanks("Crucible (g)", "With charge (g)", "After firing (g)"),
      el("div.observations", {}, "Fired as, and observations"),
      footer(each.procedure?.length ? `, and the steps are ${UNCHECKED}` : ""),
    ),
  );
}

function sheets() {
  if (isWorking()) return el("section.sheet", {}, el("p", {}, "The masses were still being worked out. Print again."));
  const cards = allCards().filter((card) => (chosen ? card.key === chosen : isOpen(card))).flatMap(routeSheets);
  const series = isSeries() && [null, WORKSHEET].includes(chosen) && worksheet().value;
  const heading = [el("p.eyebrow", {}, "Worksheet"), el("h1", {}, state.target), blanks("Date", "Weighed by")];
  return [series && el("section.sheet.of-series", {}, heading, matrix(series, true), footer()), cards];
}

// Each sheet gets the largest type with which it fits one page, and any room that is left is for writing in.
function layOut() {
  enter();
  show($("sheets"), sheets());
  for (const sheet of $("sheets").children) {
    sheet.style.setProperty("--spare", "0px");
    for (const size of SIZES_PT) {
      sheet.style.fontSize = `${size}pt`;
      if (sheet.offsetHeight <= PAGE_PX && sheet.scrollWidth <= sheet.clientWidth) break;
    }
    sheet.style.setProperty("--spare", `${Math.max(0, PAGE_PX - sheet.offsetHeight)}px`);
  }
}

// The card with this key, or else all that are open.
export async function print(key = null) {
  enter();
  await settled();
  chosen = key;
  layOut();
  if (!key || $("sheets").children.length) window.print();
  else chosen = null; // the route went with what was just typed, and the page says why
}

window.addEventListener("beforeprint", layOut);
window.addEventListener("afterprint", () => (chosen = null));
