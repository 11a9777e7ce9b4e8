// Events change the state, and every change of the state draws the page.

import { downloadRoutes, importRuns, isBusy, openCif, openList, openStock, reveal } from "./actions.js";
import { askAgain, followAll, formula, isWorking, members, model, results, settled } from "./answers.js";
import { $, problem, show } from "./dom.js";
import { fields, showForm } from "./form.js";
import { print } from "./paper.js";
import { answerViews } from "./results.js";
import { enter, readAddress, state, type, update, watch, writeAddress } from "./state.js";
import { count } from "./text.js";

const OPENERS = { cif: openCif, stock: openStock, runs: importRuns, list: openList };
const STRUCTURE_FILE = /\.(m?cif|vasp|poscar)$|^(poscar|contcar)/i;
const wide = matchMedia("(min-width: 56rem)");

let isPressed = false;

function draw() {
  const isStale = followAll().some((answer) => answer.pending);
  if (isPressed) return; // nothing may move from under a click
  const { error, pending } = results();
  const said = (place) => state.messageAt === place && state.message;
  showForm();
  show($("results"), answerViews());
  for (const place of ["shelf-problem", "runs-problem", "list-problem"]) show($(place), problem(said(place)));
  show($("problem"), problem(said("problem") || error));
  $("welcome").hidden = Boolean(state.target || state.cif || state.advised);

  const service = model().value;
  $("model").textContent = !service ? "" : service.version ? `model version ${service.version}` : service.source ? "own model" : "bundled model";
  const working = isWorking() || isBusy();
  $("working").hidden = !working;
  $("answers").ariaBusy = String(working);
  $("results").classList.toggle("stale", isStale);
  if (pending) return;
  $("status").textContent = members().map((each) => `${count(each.routes.length, "route")} to ${each.reading ?? each.target}.`).join(" ");
  document.title = [formula(), "precursa"].filter(Boolean).join(" · ");
  writeAddress(formula());
}

function release() {
  isPressed = false;
  draw();
}

$("ask").onsubmit = async (event) => {
  event.preventDefault();
  askAgain();
  enter({}, "target");
  if (document.activeElement.closest("#list")) return downloadRoutes();
  if (!state.target && !state.cif) update({ message: "Type a formula, such as BaTiO3, or open a CIF.", messageAt: "problem" });
  if (!wide.matches) $("options").open = false;
  await settled();
  reveal("answers");
};
for (const field of fields) {
  if (field.type === "checkbox") {
    field.onchange = () => enter({ [field.name]: field.checked ? "1" : "" });
    continue;
  }
  Object.assign(field, { spellcheck: false, autocapitalize: "off", autocomplete: "off" });
  field.oninput = () => type(field.name, field.value);
  if (field.name !== "target") field.onchange = () => enter({}, "target");
}
$("download-routes").onclick = () => downloadRoutes();

for (const [kind, open] of Object.entries(OPENERS)) {
  const picker = $(`${kind}-file`);
  document.querySelector(`[data-picks="${kind}"]`).onclick = () => picker.click();
  picker.onchange = () => picker.files[0] && open(picker.files[0]).finally(() => (picker.value = ""));
}
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", name === "dragover");
    const file = name === "drop" && event.dataTransfer.files[0];
    const kind = event.target.closest?.("[data-takes]")?.dataset.takes ?? "list";
    if (file) OPENERS[STRUCTURE_FILE.test(file.name) ? "cif" : kind](file);
  });
}

document.addEventListener("mousedown", (event) => (isPressed = event.button === 0 && Boolean(event.target.closest("button, summary, a, label:has([type=checkbox])"))));
for (const name of ["mouseup", "dragend", "keydown", "contextmenu"]) {
  // After the click, which comes in the same turn.
  document.addEventListener(name, () => isPressed && setTimeout(release));
}
document.onkeydown = (event) => {
  if (event.key === "/" && !event.target.matches("input, textarea")) {
    event.preventDefault();
    $("target").focus();
    $("target").select();
  } else if (event.key === "p" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    print();
  }
};

$("options").open = wide.matches;
watch(draw);
readAddress();
