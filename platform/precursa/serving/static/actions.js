// What the user can do besides asking. Each waits for the answers to what is typed, and then acts on those.

import { adviceFor, formula, options, settled, worksheetQuestion } from "./answers.js";
import { $, download } from "./dom.js";
import { excess } from "./options.js";
import { blob, json, post, upload } from "./service.js";
import { address, enter, failedSets, state, update, withOutcome } from "./state.js";

const MOST_RUNS = 10_000;
let busy = 0;
export const isBusy = () => busy > 0;

// A click is drawn only after it has been handled.
export const drawn = () => new Promise((resolve) => setTimeout(resolve));

export async function reveal(id) {
  await drawn();
  const top = $(id)?.getBoundingClientRect().top;
  if (top < 0 || top > 0.6 * innerHeight) $(id).scrollIntoView();
}

// A failure is said at the place with this id.
const action = (place, work) => async (...values) => {
  busy++;
  try {
    enter();
    await work(...values);
  } catch (error) {
    const isFull = error.name === "QuotaExceededError";
    update({ message: isFull ? "This browser has no room to keep that, so nothing was changed." : error.message, messageAt: place });
    reveal(place);
  } finally {
    busy--;
    update({});
  }
};

export const share = action("problem", async () => {
  if (state.cif) await settled();
  const link = new URL(address(formula(), { toShare: true }), location.href).href;
  try {
    await navigator.clipboard.writeText(link);
    update({ copied: true });
  } catch {
    window.prompt("Copy this link:", link); // over plain HTTP, only localhost has a clipboard
  }
});

export const ruleOut = (set) => enter({ failed: [...failedSets(), set].join("\n") });
export const allow = (set) => enter({ failed: failedSets().filter((other) => other !== set).join("\n") });

export const openCif = action("problem", async (file) => {
  const text = await file.text();
  if (!text.trim()) throw new Error(`${file.name} is empty.`);
  enter({ target: "", cif: { name: file.name, text } });
  await settled();
  reveal("answers");
});

export const openStock = action("shelf-problem", async (file) => {
  const { text, skipped, notes } = await json(upload("v1/stock", { file }));
  enter({ shelf: text, linkShelf: null, stockFile: { text, skipped, notes } });
});

// A copy, as a browser refuses to send a file that was saved again after it was chosen.
export const openList = action("list-problem", async (file) => {
  enter({ list: new File([await file.arrayBuffer()], file.name), column: "" });
  $("options").open = true;
  reveal("list");
});

export const downloadRoutes = action("list-problem", async () => {
  const { list, column, details, masses } = state;
  const chosen = await options();
  if (masses && chosen.grams === null) throw new Error("Give the mass to make.");
  const asked = JSON.stringify({ ...chosen, details: Boolean(details), grams: masses ? chosen.grams : null });
  const table = await blob(upload("v1/screen", { file: list, options: asked, column: column.trim() }));
  download(table, `${list.name.replace(/\.[^.]*$/, "")}-routes.csv`);
});

export const downloadWorksheet = action("problem", async () => {
  await settled();
  download(await blob(post("v1/worksheet.xlsx", await worksheetQuestion())), "worksheet.xlsx");
});

const runsFile = (runs) => blob(post("v1/runs.csv", { runs }));

export const exportRuns = action("runs-problem", async () => download(await runsFile(state.runs), "runs.csv"));

// A file that was exported from here adds nothing twice. Repeats within a file are separate firings.
export const importRuns = action("runs-problem", async (file) => {
  const { runs, problems } = await json(upload("v1/runs", { file, target: formula() }));
  const own = state.runs.length ? await json(upload("v1/runs", { file: new File([await runsFile(state.runs)], "runs.csv") })) : {};
  const held = (own.runs ?? []).map((run) => JSON.stringify(run));
  const added = runs.map(withOutcome).filter((run) => {
    const at = held.indexOf(JSON.stringify(run));
    return at < 0 || !held.splice(at, 1);
  });
  if (state.runs.length + added.length > MOST_RUNS) throw new Error(`At most ${MOST_RUNS.toLocaleString("en")} runs can be kept.`);
  enter({ runs: [...state.runs, ...added], runsFile: { added: added.length, problems } });
});

export function forgetRuns(runs) {
  if (!confirm(runs.length > 1 ? "Forget all your runs? Export them first to keep a copy." : "Forget this run?")) return;
  const gone = new Set(runs);
  enter({ runs: state.runs.filter((run) => !gone.has(run)), runsFile: null, advised: gone.has(state.advised) ? null : state.advised });
}

export async function advise(run) {
  enter({ advised: run });
  reveal("advice");
}

// The service reads the run first, since one that it could not read would spoil every later question.
export const keepRun = action("report-problem", async () => {
  const { report } = state;
  const { place, ...typed } = report;
  const worked = typed.outcome === "pure";
  const run = { ...typed, excess: excess(typed.excess), found: worked ? "" : typed.found };
  await (worked ? runsFile([run]) : Promise.all([runsFile([run]), adviceFor(run)]));
  if (state.report !== report) return; // kept already, by a second click
  enter({ runs: [...state.runs, run], runsFile: null, report: null, advised: worked ? null : run, open: {} });
  reveal("answers");
});
