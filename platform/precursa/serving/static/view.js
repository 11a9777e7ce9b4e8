// Results as elements. Text only ever enters as text nodes, so nothing typed or uploaded can become markup.

export function el(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

// After a symbol or a bracket: a charge (Eu2+), or an amount, perhaps with a variable (O3-δ, La1-x).
const SCRIPT = /(?<=[A-Z][a-z]?|[)\]])(?:(\d[+-])(?![\wδ(.])|(\d+(?:[./]\d+)?(?:[-+±][δxyz](?![a-z]))?))/g;
const HYDRATE_DOT = /(?<=[A-Za-z)\]](?:[1-9]\d*)?)\.(?=(?:\d+(?:\.\d+)?)?H2O\b)/g;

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
export const sum = (text) => text.split(/( [+→] )/).map((part, at) => (at % 2 ? part : el("span.term", {}, chem(part))));

const short = (value) => String(Number(value.toPrecision(4)));
const percent = (share) => (share < 0.001 ? "<0.1%" : share > 0.999 ? ">99.9%" : `${(100 * share).toFixed(1)}%`);
// To 0.1 mg, but a trace dopant keeps three figures.
const mass = (grams) => grams.toFixed(grams > 0 ? Math.min(20, Math.max(4, 2 - Math.floor(Math.log10(grams)))) : 4);
const range = (span, unit) => `${short(span.low)}–\u2060${short(span.high)}\u00a0${unit}`;
const list = (name, texts, show = chem) => texts.length > 0 && el(name, {}, texts.map((text) => el("li", {}, show(text))));
const row = (tag, cells) => el("tr", {}, cells.filter(Boolean).map(([name, ...content]) => el(tag + name, {}, content)));

function weighingTable(sheet, onPaper) {
  const blank = onPaper && [".blank"];
  // Figure spaces line the decimal points up, so that a trace does not look like grams.
  const decimals = (grams) => mass(grams).split(".")[1].length;
  const most = Math.max(...sheet.lines.map((line) => decimals(line.mass_g)));
  const aligned = (grams) => mass(grams) + "\u2007".repeat(Math.max(0, most - decimals(grams)));
  const lines = sheet.lines.map((line) => {
    const allowances = [
      line.purity < 1 && `${Number((100 * line.purity).toPrecision(8))}% pure`,
      line.excess > 0 && `${short(100 * line.excess)}% excess`,
      !onPaper && line.lot && `lot ${line.lot}`,
      line.remark,
    ].filter(Boolean);
    return row("td", [
      onPaper && [".tick", el("span.box", {})],
      ["", el("b", {}, chem(line.form)), allowances.length > 0 && el("small", {}, chem(allowances.join("; ")))],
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
    ["", `For ${sheet.target_g} g`],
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
  const span = (label, values, unit) =>
    values && tile(label, `${short(values.median)} ${unit}`, `80% within ${range(values, unit)}`);
  return [
    el(
      "dl.firing",
      {},
      span("Calcine", plan.calcination_c, "°C"),
      span("Sinter", plan.sintering_c, "°C"),
      span("Dwell", plan.time_h, "h"),
      tile("Atmosphere", plan.atmosphere, chem([plan.gas !== "air" && plan.gas, plan.atmosphere_reason].filter(Boolean).join(": "))),
    ),
    plan.note && el("p.hint", {}, chem(plan.note)),
  ];
}

function precedent(found) {
  const facts = [
    found.other_precursors.length > 0 && `from ${found.other_precursors.join(" + ")}`,
    found.year,
    found.temperature_c && `${short(found.temperature_c)} °C`,
    found.time_h && `${short(found.time_h)} h`,
    found.atmosphere,
    found.impurities.length > 0 && `impurities: ${found.impurities.join(", ")}`,
  ].filter(Boolean);
  const linked = found.url?.startsWith("https://doi.org/");
  const origin = found.source === "starter" ? "a starter recipe, model-labelled" : found.source;
  const source = linked ? el("a", { href: found.url, target: "_blank", rel: "noopener" }, found.doi) : origin;
  return [el("b", {}, chem(found.target)), " ", chem(facts.join(" · ")), " ", source];
}

// What the screen and the paper both show of a route.
function recipe(route, onPaper) {
  const { sheet, temperature, cautions = [], notes = [], unseen = [] } = route;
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
    list("ul.cautions", cautions),
    sheet && weighingTable(sheet, onPaper),
    list("ul.notes", remarks),
    temperature && firing(temperature),
  ];
}

function targetNotes(result) {
  const warning = "Unfamiliar: this is far from everything the model was trained on, where it is less often right.";
  return [result.unfamiliar && el("p.unfamiliar", {}, warning), list("ul.notes", result.notes, String)];
}

export function paperSheet(result, route) {
  const blanks = (...labels) => el("div.blanks", {}, labels.map((label) => el("span", {}, label)));
  return el(
    "section.sheet",
    {},
    el("p.eyebrow", {}, "Weighing sheet"),
    el("h1", {}, chem(result.reading ?? result.target)),
    result.reading !== result.target && el("p.hint", {}, `Entered as ${result.target}`),
    blanks("Sample", "Date", "Weighed by"),
    targetNotes(result),
    recipe(route, true),
    blanks("Crucible (g)", "With charge (g)", "After firing (g)"),
    blanks("Fired as"),
    el("div.observations", {}, "Observations"),
    el("p.hint", {}, "From precursa. Conditions are estimates from the literature. Read each reagent's safety data sheet."),
  );
}

// The paper sheet of each card, for printing those that are open.
export const sheetOf = new WeakMap();

export function routeCard(result, route, open, actions) {
  const { precedents = [], temperature } = route;
  const ranked = route.probability !== undefined;
  const glance = [temperature?.calcination_c ?? temperature?.sintering_c].filter(Boolean).map((span) => `${short(span.median)} °C`);
  const card = el(
    `details.route${ranked ? ".ranked" : ""}`,
    { open, set: route.precursors.join(" + ") },
    el(
      "summary",
      {},
      el("span.set", {}, sum(route.precursors.join(" + "))),
      el(
        "span.glance",
        {},
        route.cautions?.length > 0 && el("span.flag", {}, "caution"),
        temperature && [...glance, temperature.atmosphere].join(" · "),
      ),
      ranked && el("progress", { value: route.probability, ariaHidden: "true" }),
      ranked && el("span.share", {}, percent(route.probability)),
    ),
    el(
      "div.recipe",
      {},
      route.share > route.probability && el("p", {}, `${percent(route.share)} among the sets that your limits allow.`),
      recipe(route, false),
      precedents.length > 0 &&
        el("details.precedents", {}, el("summary", {}, `Precedents (${precedents.length})`), list("ul", precedents, precedent)),
      el(
        "div.actions",
        {},
        route.sheet && el("button.primary", { onclick: () => actions.print([card]) }, "Print weighing sheet"),
        ranked && el("button", { onclick: () => actions.ruleOut(route.precursors) }, "Tried it: rule out"),
      ),
    ),
  );
  sheetOf.set(card, () => paperSheet(result, route));
  return card;
}

function ownSet(result, actions) {
  const field = el("input.formulas", { placeholder: "e.g. BaO2 + TiO2", required: true, spellcheck: false, autocapitalize: "off" });
  const answer = el("div", { ariaLive: "polite" });
  const onsubmit = async (event) => {
    event.preventDefault();
    try {
      const sheet = await actions.weigh(result.target, field.value);
      answer.replaceChildren(routeCard(result, { precursors: Object.keys(sheet.grams), sheet, cautions: sheet.cautions }, true, actions));
    } catch (error) {
      answer.replaceChildren(el("p.problem", {}, error.message));
    }
  };
  const form = el("form.own", { onsubmit }, el("label", {}, "Or a set of your own", field), el("button", {}, "Weigh it"));
  return [answer, form];
}

// `opened` holds the sets that the user had open, which stay open when the batch changes.
export function resultCard(result, opened, actions) {
  const kept = result.routes.filter((route) => opened.has(route.precursors.join(" + ")));
  const open = kept.length ? kept : result.routes.slice(0, 1);
  const share = el("button", { onclick: () => actions.share(share) }, "Copy link");
  const [label, name] = result.reading ? ["Read as", chem(result.reading)] : ["Could not read", result.target];
  const meaning = "A probability says how likely the literature is to use a set, not whether the synthesis works.";
  return el(
    "article.card.result",
    {},
    el("header", {}, el("div", {}, el("p.eyebrow", {}, label), el("h2", {}, name)), result.reading && share),
    result.reading && result.reading !== result.target && el("p.hint", {}, `Entered as ${result.target}`),
    result.error && el("p.problem", {}, result.error),
    targetNotes(result),
    result.routes.length > 0 && el("p.hint", {}, meaning),
    el("div.routes", {}, result.routes.map((route) => routeCard(result, route, open.includes(route), actions))),
    result.reading && ownSet(result, actions),
  );
}
