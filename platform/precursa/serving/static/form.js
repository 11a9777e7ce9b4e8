// The form and the panel beside the answers, as the state has them.

import { advise, allow, exportRuns, forgetRuns } from "./actions.js";
import { results, shelf } from "./answers.js";
import { $, button, chip, el, show } from "./dom.js";
import { runFacts } from "./results.js";
import { fold } from "./route.js";
import { enter, entered, failedSets, state, stock } from "./state.js";
import { chem, count, list, sum } from "./text.js";

const SET_OPTIONS = { excess: "excess", auto: "suggested excess", additives: "additives", ratio: "ratio", stock: "shelf", exclude: "left out", require: "must use", failed: "ruled out" };
const FEW = 3;
const LATEST_RUNS = 30;

export const fields = [...$("ask").elements].filter((field) => field.name);

const reports = (key, summary, lines) =>
  lines.length > 0 && fold(".reports", { key, opensFirst: lines.length <= FEW }, summary, () => list("ul.cautions", lines, String));

function shelfView() {
  const { value } = shelf();
  const read = [state.stockFile?.text === stock() && state.stockFile, value].filter(Boolean);
  const [skipped, notes] = ["skipped", "notes"].map((name) => read.flatMap((each) => each[name]));
  return [
    state.linkShelf !== null &&
      el(
        "p.hint",
        {},
        stock().trim() ? "This shelf came with the link. " : "The link uses no shelf. ",
        state.shelf.trim() && button("Use my own", () => enter({ linkShelf: null })),
        stock().trim() && button(state.shelf.trim() ? "Replace mine with it" : "Keep it as mine", () => enter({ shelf: stock(), linkShelf: null })),
      ),
    value && el("p.hint", {}, `${count(value.stock.length, "bottle")} on the shelf`),
    reports("skipped", `${skipped.length} left out`, skipped),
    reports("shelf notes", count(notes.length, "note"), notes),
  ];
}

function runsView() {
  const { runs, runsFile } = state;
  const one = (run) => [
    el("b", {}, chem(run.target)),
    el("small", {}, sum(run.precursors.join(" + "))),
    el("small", {}, runFacts(run)),
    run.outcome && run.outcome !== "pure" && button("Advice", () => advise(run), ".quiet"),
    button("Forget", () => forgetRuns([run]), ".quiet"),
  ];
  const content = () => [
    list("ul", runs.slice(-LATEST_RUNS).reverse(), one),
    runs.length > LATEST_RUNS && el("p.hint", {}, `These are the latest ${LATEST_RUNS}. Export to see them all.`),
    runs.length > 1 && button("Forget all", () => forgetRuns(runs), ".quiet"),
  ];
  $("export-runs").hidden = !runs.length;
  return [
    runs.length > 0 && fold(".kept", { key: "runs" }, `${count(runs.length, "run")}, kept in this browser`, content),
    runsFile && el("p.hint", {}, `${count(runsFile.added, "new run")} imported`),
    runsFile && reports("run problems", count(runsFile.problems.length, "problem"), runsFile.problems),
  ];
}

export function showForm() {
  for (const field of fields) {
    const text = state.typed[field.name] ?? entered(field.name);
    if (field.type === "checkbox") field.checked = Boolean(text);
    else if (field.value !== text) field.value = text;
  }
  const { cif, list: targets, grams } = state;
  $("phase-row").hidden = !cif || !(state.phase || results().error?.includes("phase"));
  show($("cif"), cif && chip(cif.name, "Remove the CIF", () => enter({ cif: null })));
  show($("failed"), failedSets().map((set) => chip(["Not ", sum(set)], `Allow ${set} again`, () => allow(set))));
  show($("shelf"), shelfView());
  show($("runs"), runsView());
  $("list").hidden = !targets;
  show($("list-name"), targets && chip(targets.name, "Remove the list", () => enter({ list: null })));
  const set = Object.entries(SET_OPTIONS).filter(([name]) => entered(name).trim()).map(([, label]) => label);
  const batch = /\d\s*$/.test(grams) ? `${grams} g` : grams;
  $("options-set").textContent = [batch, ...set, state.runs.length && count(state.runs.length, "run")].filter(Boolean).join(" · ");
}

$("export-runs").onclick = () => exportRuns();
