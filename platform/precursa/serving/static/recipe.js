// What the screen and the paper both show of a route.

import { el } from "./dom.js";
import { chem, list, mass, row, short, sum } from "./text.js";

const HOTTEST = { "melt, anneal and densify": "Melt", "arc melting": "Anneal", ammonolysis: "Fire", hydriding: "Fire", "hydride reduction": "Reduce" };

export const purity = (share) => `${Number((100 * share).toPrecision(8))}% pure`;

function weighingTable(sheet, onPaper) {
  const blank = onPaper && [".blank"];
  // Figure spaces line the decimal points up, so that a trace does not look like grams.
  const decimals = (grams) => mass(grams).split(".")[1].length;
  const most = Math.max(...sheet.lines.map((line) => decimals(line.mass_g)));
  const aligned = (grams) => mass(grams) + "\u2007".repeat(Math.max(0, most - decimals(grams)));
  const lines = sheet.lines.map((line) => {
    const allowances = [
      line.purity < 1 && purity(line.purity),
      line.excess > 0 && `${short(100 * line.excess)}% excess`,
      line.additive > 0 && "an additive",
    ].filter(Boolean);
    const lot = !onPaper && line.lot && `lot ${line.lot}`;
    const said = [...allowances, lot, line.remark && chem(line.remark)].filter(Boolean);
    return row("td", [
      onPaper && [".tick", el("span.box", {})],
      ["", el("b", {}, chem(line.form)), said.length > 0 && el("small", {}, said.map((each, at) => [at > 0 && "; ", each]))],
      [".number.wide", line.molar_mass_g_mol.toFixed(2)],
      [".number.wide", line.moles < 1 ? (1000 * line.moles).toPrecision(4) : (1000 * line.moles).toFixed(0)],
      [".number.mass", aligned(line.mass_g)],
      blank,
      onPaper && [".blank", line.lot],
    ]);
  });
  const change = sheet.mass_loss_g < 0 ? "gain" : "loss";
  const loss = `${mass(Math.abs(sheet.mass_loss_g))}\u00a0g (${Math.abs(sheet.mass_loss_percent).toFixed(1)}%)`;
  const head = row("th", [
    onPaper && [".tick"],
    ["", `For ${Number(sheet.target_g.toPrecision(5))} g`],
    [".number.wide", "g/mol"],
    [".number.wide", "mmol"],
    [".number", "Weigh (g)"],
    onPaper && [".blank", "Weighed (g)"],
    onPaper && [".blank", "Lot"],
  ]);
  const total = row("td", [
    onPaper && [".tick"],
    ["", "Total", el("small", {}, `expected ${change} on firing ${loss}`)],
    [".wide"],
    [".wide"],
    [".number", aligned(sheet.total_g)],
    blank,
    onPaper && [""],
  ]);
  return el("table.weighing", {}, el("thead", {}, head), el("tbody", {}, lines), el("tfoot", {}, total));
}

function firing(plan) {
  const tile = (label, value, detail) => el("div", {}, el("dt", {}, label), el("dd", {}, value, el("small", {}, detail)));
  const range = ({ low, high }, unit) => low < high && `80% within ${short(low)}–\u2060${short(high)}\u00a0${unit}`;
  const span = (label, values, unit) => values && tile(label, `${short(values.median)} ${unit}`, range(values, unit));
  const why = [plan.gas !== "air" && plan.gas, plan.atmosphere_reason].filter(Boolean).join(": ");
  return el(
    "div",
    {},
    el(
      "dl.firing",
      {},
      span("Calcine", plan.calcination_c, "°C"),
      span(HOTTEST[plan.method] ?? "Sinter", plan.sintering_c, "°C"),
      span("Dwell", plan.time_h, "h"),
      tile("Atmosphere", plan.atmosphere, chem(why)),
    ),
    plan.note && el("p.hint", {}, chem(plan.note)),
  );
}

// `offer` stands under the masses.
export function recipe(route, { onPaper = false, offer = null } = {}) {
  const { sheet, temperature, cautions = [], notes = [], unseen = [], history = [] } = route;
  const reaction = sheet?.reaction ?? route.reaction;
  const beside = new Set(sheet?.lines.map((line) => `${line.form}: ${line.remark}.`));
  const remarks = [
    ...notes,
    ...(reaction?.notes ?? []),
    ...(sheet?.notes ?? []).filter((note) => !beside.has(note)),
    ...unseen.map((name) => `${name} is not in the training data, so it is scored from its composition alone.`),
  ];
  return [
    reaction && el("p.equation", {}, sum(reaction.equation)),
    list("ul.history", history),
    list("ul.cautions", cautions),
    sheet && weighingTable(sheet, onPaper),
    offer,
    list("ul.notes", remarks),
    temperature && firing(temperature),
  ];
}

export const steps = (procedure) => list("ol.steps", procedure, (step) => chem(step.text.replace(/(?<=\d) (?=°C|[gh]\b|min|MPa)/g, "\u00a0")));

// The syntheses of a route in order, each with what it makes: the intermediates, then the target.
export const stages = (route, target) => [...Object.entries(route.made_from ?? {}), [target, route]];

export function targetNotes(result) {
  const warning = "Unfamiliar: this is far from everything the model was trained on, where it is less often right.";
  return [result.unfamiliar && el("p.unfamiliar", {}, warning), list("ul.notes", result.notes, String)];
}

export function matrix({ reagents, samples, notes, cautions }, onPaper) {
  const cell = (grams, kind = "") => [`.number${kind}`, grams === null ? "–" : mass(grams), onPaper && kind && grams !== null && el("span.weighed", {})];
  const about = (one) => [one.purity < 1 && purity(one.purity), one.lot && `lot ${one.lot}`, one.is_additive && "an additive"];
  const heading = (one) => [".number", el("b", {}, chem(one.form)), about(one).map((text) => text && el("small", {}, text))];
  const head = row("th", [["", `Weigh (g) for ${samples[0].target_g} g each`], ...reagents.map(heading), [".number", "Loss (g)"]]);
  const lines = samples.map((sample) =>
    row("td", [["", el("b.term", {}, chem(sample.formula))], ...sample.masses_g.map((grams) => cell(grams, ".mass")), cell(sample.mass_loss_g)]),
  );
  const foot = [
    row("td", [["", "Total"], ...reagents.map((one) => cell(one.total_g)), [""]]),
    reagents.some((one) => one.on_shelf_g !== null) && row("td", [["", "On the shelf"], ...reagents.map((one) => cell(one.on_shelf_g)), [""]]),
  ];
  const lacking = reagents.filter((one) => one.short_g > 0).map((one) => `The shelf is ${mass(one.short_g)} g short of ${one.form}.`);
  const remarks = [
    ...reagents.filter((one) => one.remark).map((one) => `${one.form}: ${one.remark}.`),
    ...notes,
    ...samples.flatMap((sample) => [onPaper && sample.firing, ...sample.notes].filter(Boolean).map((text) => `${sample.formula}: ${text}`)),
  ];
  return [
    list("ul.cautions", [...lacking, ...cautions]),
    el("div.scrolls", {}, el("table.weighing.matrix", {}, el("thead", {}, head), el("tbody", {}, lines), el("tfoot", {}, foot))),
    list("ul.notes", remarks),
  ];
}
