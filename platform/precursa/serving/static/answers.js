// What the service says about the state. Each answer names the inputs that it follows, and is asked for again when they
// change. It is { value, error, pending }, and keeps its last value while the next is pending.

import { searchOptions, weighOptions } from "./options.js";
import { get, json, post, upload } from "./service.js";
import { failedSets, state, stock, update } from "./state.js";

const followed = new Map();
const NONE = {};

function follow(name, inputs, load) {
  const last = followed.get(name);
  if (last?.inputs?.every((input, at) => input === inputs[at])) return last;
  const answer = { inputs, value: last?.value, pending: true };
  followed.set(name, answer);
  // Even on an error the old masses go, as they no longer belong to what the form says.
  answer.done = load()
    .then((value) => ({ value }), (error) => ({ value: undefined, error: error.message }))
    .then((outcome) => {
      Object.assign(answer, outcome, { pending: false });
      update({});
    });
  return answer;
}

function forget(name) {
  followed.delete(name);
  return NONE;
}

export const isWorking = () => [...followed.values()].some((answer) => answer.pending);

export async function settled() {
  while (isWorking()) await Promise.all([...followed.values()].map((answer) => answer.done));
}

// The service may be back, or have another model.
export function askAgain() {
  for (const [name, answer] of followed) if (answer.error || name === "results") answer.inputs = null;
}

export const model = () => follow("model", [], () => json(get("v1/model")));

// The service reads the shelf, so that typed lines and an uploaded file mean the same.
export function shelf() {
  const text = stock();
  return text.trim() ? follow("shelf", [text], () => json(upload("v1/stock", { text }))) : forget("shelf");
}

// Of the state as it is now, however long the shelf takes.
export async function options(read = searchOptions) {
  const [asked, bottles] = [{ ...state }, shelf()];
  await bottles.done;
  if (bottles.error) throw new Error(bottles.error);
  return read(asked, bottles.value?.stock ?? null);
}

const weighing = () => [state.grams, state.excess, state.auto, state.additives, state.ratio, stock()];
const searching = () => [...weighing(), state.top, state.exclude, state.require, state.failed, state.runs];

export function results() {
  const { target, cif, phase } = state;
  if (!target && !cif) return forget("results");
  const question = { targets: target ? [target] : [], cif: cif?.text, phase: phase.trim() || undefined, failed: failedSets() };
  return follow("results", [target, cif, phase, ...searching()], async () => {
    const asked = { ...(await options()), ...question, series: true, details: true };
    return (await json(post("v1/predict", asked))).results.map((result) => ({ ...result, ratio: asked.ratio }));
  });
}

export const members = () => results().value ?? [];
export const isSeries = () => members().length > 1;
export const formula = () => state.target || (members()[0]?.reading ?? "");

// A series weighs its own set in the worksheet.
export function ownSheet() {
  const question = { target: formula(), precursors: state.own, skip_unused: true };
  if (!state.own.trim() || members().length !== 1) return forget("own");
  return follow("own", [question.target, state.own, ...weighing()], async () =>
    json(post("v1/weigh", { ...(await massOptions(weighOptions)), ...question })),
  );
}

async function massOptions(read) {
  const chosen = await options(read);
  if (chosen.grams === null) throw new Error("Give the mass to make.");
  return chosen;
}

// The sets of a series, by rank. An end member goes without some of the reagents.
export function seriesSets() {
  const sets = [];
  for (const { routes } of members()) {
    for (const [at, { precursors }] of routes.entries()) sets[at] = [...new Set([...(sets[at] ?? []), ...precursors])].sort();
  }
  return sets.map((set) => set.join(" + "));
}

// The rank of the route that the worksheet is for, or 0 for the user's own set.
export const worksheetRank = () => seriesSets().indexOf(state.worksheetBy) + 1 || (state.own.trim() ? 0 : 1);

export async function worksheetQuestion() {
  const by = worksheetRank() ? { route: worksheetRank() } : { precursors: state.own, skip_unused: true };
  const question = { target: state.target, failed: failedSets(), ...by };
  return { ...(await massOptions()), ...question };
}

export function worksheet() {
  if (!isSeries()) return forget("worksheet");
  if (results().pending) return { ...followed.get("worksheet"), pending: true };
  return follow("worksheet", [results().value, worksheetRank(), state.own], async () =>
    json(post("v1/worksheet", await worksheetQuestion())),
  );
}

// The excess in the question is what the failed batch had, and not what the form now says.
export async function adviceFor({ outcome, ...run }) {
  const failed = members().some((each) => each.reading === run.target) ? failedSets() : [];
  return (await json(post("v1/troubleshoot", { ...(await options()), auto_excess: false, failed, ...run }))).advice;
}

export function advice() {
  const run = state.advised;
  return run ? follow("advice", [run, ...searching()], () => adviceFor(run)) : forget("advice");
}

// Asks for whatever the state now needs.
export const followAll = () => [results(), ownSheet(), worksheet(), advice()];

// `place` tells apart the plots on the page, since an element can be in one place only.
export function plot(place, name, question) {
  return follow(`${name} ${place}`, [JSON.stringify(question)], async () => {
    const text = await (await post(`v1/${name}.svg`, question)).text();
    return new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  });
}
