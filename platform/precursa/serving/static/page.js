// The page's behaviour. The form is its whole state, and the address after the # is a copy of the form.

import { failedSets, get, post, searchOptions, upload, weighOptions } from "./service.js";
import { el, resultCard, sheetOf, sum } from "./view.js";

const $ = (id) => document.getElementById(id);
const fields = $("ask").elements;
const DEFAULTS = { target: "", grams: "5", top: "5", excess: "", ratio: "", stock: "", exclude: "", require: "", failed: "" };
const SET_OPTIONS = { excess: "excess", ratio: "ratio", stock: "shelf", exclude: "left out", require: "must use", failed: "ruled out" };
const STRUCTURE_FILE = /\.(m?cif|vasp|poscar)$|^(poscar|contcar)/i;

let cif = null;
let latest = 0;
let shownTarget = null;
let cardsToPrint = null;
let loaded = { text: null, reports: [] }; // the last stock file, whose reports hold while the shelf is as it gave it

const openCards = () => [...document.querySelectorAll("details.route[open]")];

const chip = (content, label, onclick) =>
  el("span.chip", {}, el("span", {}, content), el("button", { type: "button", ariaLabel: label, onclick }, "×"));

function showState() {
  $("phase-row").hidden = !cif?.hasPhases;
  $("cif").replaceChildren(...(cif ? [chip(cif.name, "Remove the CIF", () => change(() => (cif = null)))] : []));
  const sets = failedSets(fields.failed.value);
  const allow = (set) => change(() => (fields.failed.value = sets.filter((other) => other !== set).join("\n")));
  $("failed").replaceChildren(...sets.map((set) => chip(["Not ", sum(set)], `Allow ${set} again`, () => allow(set))));
  const set = Object.entries(SET_OPTIONS).filter(([name]) => fields[name].value.trim());
  $("options-set").textContent = [fields.grams.value && `${fields.grams.value} g`, ...set.map(([, label]) => label)]
    .filter(Boolean)
    .join(" · ");
}

function change(edit) {
  edit();
  fields.target.focus({ preventScroll: true }); // the button that was pressed is about to go
  ask();
}

function writeAddress() {
  const changed = Object.keys(DEFAULTS).filter((name) => fields[name].value !== DEFAULTS[name]);
  const address = `#${new URLSearchParams(changed.map((name) => [name, fields[name].value]))}`;
  if (address !== (location.hash || "#")) history.pushState(null, "", address);
}

// A link shows everyone the same answer, so the shelf that this browser remembers applies only without one.
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(DEFAULTS)) fields[name].value = given.get(name) ?? value;
  if (!given.size) fields.stock.value = localStorage.getItem("stock") ?? "";
  cif = null;
  ask({ fromAddress: true });
}

async function ask({ fromAddress = false } = {}) {
  const turn = ++latest;
  const target = fields.target.value.trim();
  showState();
  $("results").inert = true; // no one prints masses that are about to change
  let results = [];
  let problem = "";
  try {
    if (target || cif) {
      const phase = (cif && fields.phase.value.trim()) || undefined;
      const question = { targets: target ? [target] : [], cif: cif?.text, phase, series: true, details: true };
      ({ results } = await post("v1/predict", { ...(await searchOptions(fields, reportShelf)), ...question }));
    }
  } catch (error) {
    problem = error.message;
  }
  if (turn !== latest) return;
  if (cif && problem.includes("choose a phase")) cif.hasPhases = true;
  showState();
  if (!target && results[0]?.reading) fields.target.value = results[0].reading; // a link cannot hold the CIF
  if (!fromAddress) writeAddress();
  document.title = [fields.target.value.trim(), "precursa"].filter(Boolean).join(" · ");
  $("problem").textContent = problem;
  $("welcome").hidden = Boolean(target || cif);
  const opened = new Set(target === shownTarget ? openCards().map((card) => card.set) : []);
  shownTarget = target;
  // Even on an error the old masses go, as they no longer belong to what the form says.
  $("results").replaceChildren(...results.map((result) => resultCard(result, opened, actions)));
  $("results").inert = false;
  $("status").textContent = results.map((each) => each.error ?? `${each.routes.length} routes to ${each.reading}.`).join(" ");
}

const actions = {
  ruleOut: (set) => change(() => (fields.failed.value = `${fields.failed.value}\n${set.join(" + ")}`.trim())),
  weigh: async (target, set) => post("v1/weigh", { ...(await weighOptions(fields)), target, precursors: set }),
  print(cards) {
    cardsToPrint = cards;
    window.print();
  },
  async share(button) {
    try {
      await navigator.clipboard.writeText(location.href);
      button.textContent = "Link copied";
    } catch {
      window.prompt("Copy this link:", location.href); // over plain HTTP, only localhost has a clipboard
    }
  },
};

async function openCif(file) {
  cif = { name: file.name, text: await file.text() };
  fields.target.value = fields.phase.value = "";
  await ask();
}

function reportShelf(typed) {
  const reports = [...(fields.stock.value === loaded.text ? loaded.reports : []), ...typed].map((why) => el("li", {}, why));
  const more = reports.splice(5);
  const folded = el("li", {}, el("details", {}, el("summary", {}, `${more.length} more`), el("ul", {}, more)));
  $("skipped").replaceChildren(...reports, ...(more.length ? [folded] : []));
}

async function openStock(file) {
  const { text, skipped, notes } = await (await upload("v1/stock", file)).json();
  fields.stock.value = text;
  loaded = { text, reports: [...skipped, ...notes] };
  reportShelf([]);
  fields.stock.dispatchEvent(new Event("change", { bubbles: true }));
}

async function openList(file) {
  $("options").open = true;
  $("list").textContent = `Working through ${file.name}…`;
  try {
    const table = await (await upload("v1/screen", file, await searchOptions(fields, reportShelf))).blob();
    const download = `${file.name.replace(/\.[^.]*$/, "")}-routes.csv`;
    const link = el("a", { href: URL.createObjectURL(table), download }, `Download ${download}`);
    $("list").replaceChildren(link);
    link.focus();
  } catch (error) {
    $("list").replaceChildren(el("span.problem", {}, error.message));
  }
}

const reporting = (work) => work.catch((error) => ($("problem").textContent = error.message));

for (const [id, open] of Object.entries({ "cif-file": openCif, "stock-file": openStock, "list-file": openList })) {
  document.querySelector(`[data-picks="${id}"]`).onclick = () => $(id).click();
  $(id).onchange = () => reporting(open($(id).files[0])).finally(() => ($(id).value = ""));
}
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    const file = type === "drop" && event.dataTransfer.files[0];
    if (file) reporting((STRUCTURE_FILE.test(file.name) ? openCif : event.target === fields.stock ? openStock : openList)(file));
  });
}

$("ask").onsubmit = (event) => {
  event.preventDefault();
  ask();
};
fields.phase.oninput = () => (fields.target.value = ""); // it was the formula of the last phase
fields.target.oninput = () => {
  cif = null; // a new formula is a new question
  showState();
};
$("options").onchange = (event) => {
  if (event.target === fields.stock) localStorage.setItem("stock", fields.stock.value);
  ask();
};
document.onkeydown = (event) => {
  if (event.key === "/" && !event.target.matches("input, textarea")) {
    event.preventDefault();
    fields.target.focus();
    fields.target.select();
  }
};
window.onpopstate = readAddress;
window.onbeforeprint = () => {
  const cards = cardsToPrint ?? openCards();
  $("sheets").replaceChildren(...cards.map((card) => sheetOf.get(card)()));
};
window.onafterprint = () => (cardsToPrint = null);

for (const field of document.querySelectorAll(".formulas")) {
  Object.assign(field, { spellcheck: false, autocapitalize: "off", autocomplete: "off" });
}
$("options").open = matchMedia("(min-width: 56rem)").matches;
readAddress();
reporting(
  get("v1/model").then((model) => {
    $("model").textContent = model.version ? `model version ${model.version}` : model.source ? "own model" : "bundled model";
  }),
);
