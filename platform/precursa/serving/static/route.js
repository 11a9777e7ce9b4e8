// One route on the screen.

import { drawn, keepRun, ruleOut } from "./actions.js";
import { members, plot } from "./answers.js";
import { isOpen } from "./cards.js";
import { $, button, el, problem } from "./dom.js";
import { print } from "./paper.js";
import { recipe, stages, steps } from "./recipe.js";
import { enter, state, update } from "./state.js";
import { UNCHECKED, chem, list, percent, setOf, shares, short, sum } from "./text.js";

const LEVEL_EV = 0.05; // the noise of the computed energies
const CHANGES = { excess: "Another excess", temperature: "Another temperature", atmosphere: "Another atmosphere", regrind: "Regrind", route: "Another route" };
const OUTCOMES = { impure: "The target, with impurities", failed: "Little or none of the target", pure: "The pure target" };

// `content` is made only when it is open, so that a plot is asked for only then.
export function fold(name, item, summary, content) {
  const open = isOpen(item);
  const onclick = (event) => {
    event.preventDefault();
    update({ open: { ...state.open, ...item.keeps, [item.key]: !open } });
  };
  return el(`details${name}`, { open }, el("summary", { onclick }, summary), open && content());
}

function figure(place, name, question) {
  const { value, error } = plot(place, name, { ...question, width_px: Math.max(260, Math.min(680, $("answers").clientWidth - 32)) });
  return error ? el("p.hint", {}, `No plot: ${error}.`) : el(`figure.${name}`, {}, value);
}

function procedureFold(key, { procedure = [] }) {
  const isFired = procedure.some((step) => step.ramp_c_min && step.temperature_c);
  const content = () => [isFired && figure(key, "furnace", { procedure }), steps(procedure), el("p.hint", {}, `These steps are ${UNCHECKED}: have them reviewed.`)];
  return procedure.length > 0 && fold(".more.procedure", { key: `${key} procedure` }, `Procedure (${procedure.length} steps)`, content);
}

function energyFold(key, { energetics, temperature, reaction, precursors }, ratio) {
  const force = energetics?.driving_force_ev ?? null;
  if (force === null) return null;
  const slope = Math.abs(force) < LEVEL_EV ? "about level" : force < 0 ? "downhill" : "uphill";
  const content = () => {
    const fired = { temperature_c: (temperature.sintering_c ?? temperature.calcination_c).median, atmosphere: temperature.atmosphere };
    const question = { target: reaction.target, precursors, ratio, ...fired };
    return [
      figure(key, "path", question),
      figure(key, "energy", question),
      el("p.hint", {}, "Computed Gibbs energies, with the reagents at zero. Any middle level is the mixture that the target competes with; " +
        "if a phase that has been made lies far above it, suspect the calculation. " +
        "The shading is their error of about 0.05 eV/atom. They say neither how fast the reaction goes nor whether it works."),
    ];
  };
  return fold(".more.energies", { key: `${key} energy` }, `Energy (${slope}, ${force.toFixed(2).replace("-", "−")} eV/atom)`, content);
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
  const origin = found.source === "starter" ? "a starter recipe, written by a language model and not checked" : found.source;
  const source = linked ? el("a", { href: found.url, target: "_blank", rel: "noopener" }, found.doi) : origin;
  return [el("b", {}, chem(found.target)), " ", chem(facts.join(" · ")), " ", source];
}

function excessOffer({ suggested_excess: suggested, sheet }) {
  const wanted = Object.entries(suggested ?? {}).map(([symbol, share]) => `${short(100 * share)}% ${symbol}`);
  if (!wanted.length || !sheet || state.auto || sheet.lines.some((line) => line.excess > 0)) return null;
  return el("p.offer", {}, "Some will evaporate. ", button(`Add the suggested excess: ${wanted.join(", ")}`, () => enter({ auto: "1" })));
}

function stage(key, route, offer) {
  const { precedents = [] } = route;
  return [
    recipe(route, { offer }),
    procedureFold(key, route),
    energyFold(key, route, members()[0]?.ratio),
    precedents.length > 0 &&
      fold(".more.precedents", { key: `${key} precedents` }, `Precedents (${precedents.length})`, () => list("ul", precedents, precedent)),
  ];
}

// The run as the route has it, for the user to put right.
function plannedRun({ key, result, route }, outcome) {
  const { temperature: plan, sheet, suggested_excess: suggested, precursors } = route;
  const lines = sheet?.lines.filter((line) => !line.additive);
  const named = [...Object.keys(suggested ?? {}), ...(state.excess.match(/[A-Z][a-z]?/g) ?? [])];
  const carried = (line) => {
    const symbols = line.reagent.match(/[A-Z][a-z]?/g);
    return symbols.find((symbol) => named.includes(symbol)) ?? symbols.find((symbol) => !"NHCO".includes(symbol)) ?? symbols[0];
  };
  return {
    place: key,
    target: result.reading,
    precursors: lines?.map((line) => line.form) ?? precursors,
    outcome,
    found: "",
    temperature_c: String((plan?.sintering_c ?? plan?.calcination_c)?.median ?? ""),
    time_h: String(plan?.time_h?.median ?? ""),
    atmosphere: plan?.atmosphere ?? "",
    excess: shares(Object.fromEntries((lines ?? []).filter((line) => line.excess > 0).map((line) => [carried(line), line.excess]))).join("; "),
  };
}

function reportForm({ route }) {
  const { report } = state;
  const bound = (name) => ({ value: report[name], oninput: (event) => update({ report: { ...state.report, [name]: event.target.value } }) });
  const field = (label, name, placeholder = "") => el("label", {}, label, el("input", { ...bound(name), id: `report-${name}`, placeholder, spellcheck: false, autocomplete: "off" }));
  const likely = route.energetics?.impurities ?? [];
  const add = (name) => update({ report: { ...report, found: [report.found.trim(), name].filter(Boolean).join("; ") } });
  const onsubmit = (event) => {
    event.preventDefault();
    keepRun();
  };
  const worked = report.outcome === "pure";
  return el(
    "form.report",
    { onsubmit },
    el("label", {}, "What came out", el("select", bound("outcome"), Object.entries(OUTCOMES).map(([value, text]) => el("option", { value }, text)))),
    !worked && field("Phases found, with any shares", "found", "e.g. La2Zr2O7 15%; melted"),
    !worked && likely.length > 0 && el("p.likely", {}, "Likely: ", likely.map((name) => button(chem(name), () => add(name)))),
    el("div.conditions", {}, field("Hottest firing (°C)", "temperature_c"), field("Hours", "time_h"), field("Gas", "atmosphere"), field("Excess it had", "excess", "none")),
    el("div", { id: "report-problem" }, problem(state.messageAt === "report-problem" && state.message)),
    el("div.actions", {}, el("button.primary", {}, worked ? "Keep the run" : "Keep the run and get advice"), button("Cancel", () => update({ report: null }))),
  );
}

function actions(card) {
  const { key, route, change } = card;
  const report = (outcome) => () => {
    enter({ report: plannedRun(card, outcome) });
    drawn().then(() => $(outcome === "pure" ? "report-temperature_c" : "report-found")?.focus());
  };
  if (state.report?.place === key) return reportForm(card);
  return el(
    "div.actions",
    {},
    route.sheet && button(route.made_from ? "Print weighing sheets" : "Print weighing sheet", () => print(key), ".primary"),
    button("It did not work", report("impure")),
    button("It worked", report("pure")),
    !change && typeof route.probability === "number" && button("Rule out", () => ruleOut(setOf(route)), ".quiet"),
  );
}

function summary({ route, change, reason }) {
  const { temperature: plan, probability, share, made_from: first, history = [] } = route;
  const isRanked = !change && typeof probability === "number";
  const span = change ? plan?.sintering_c : (plan?.calcination_c ?? plan?.sintering_c);
  const isHazardous = stages(route).some(([, each]) => each.cautions?.length > 0);
  return [
    el("span.name", {}, change && el("span.eyebrow", {}, CHANGES[change] ?? change), el("span.set", {}, sum(setOf(route))), first && el("small", {}, "in two steps"), reason && el("span.reason", {}, chem(reason))),
    el(
      "span.glance",
      {},
      history.length > 0 && el("span.flag.tried", {}, "your runs"),
      isHazardous && el("span.flag", {}, "caution"),
      plan && [span && `${short(span.median)} °C`, plan.atmosphere].filter(Boolean).join(" · "),
    ),
    isRanked && el("progress", { value: probability, ariaHidden: "true" }),
    isRanked && el("span.share", {}, percent(probability), percent(share) !== percent(probability) && el("small", {}, `${percent(share)} of allowed`)),
  ];
}

// `keeps` are the cards beside it that are open by default, which stay so when this one is opened.
export function routeViews(cards) {
  const keeps = Object.fromEntries(cards.filter(isOpen).map(({ key }) => [key, true]));
  return cards.map((card) => {
    const { key, result, route, change } = card;
    const offer = (each) => !change && excessOffer(each);
    const content = () =>
      el(
        "div.recipe",
        {},
        route.made_from
          ? stages(route, result.reading).map(([made, each]) =>
              el("section.stage", {}, el("h3", {}, each === route ? "Then make " : "First make ", chem(made)), stage(`${key} ${made}`, each, offer(each))),
            )
          : stage(key, route, offer(route)),
        actions(card),
      );
    const kind = change ? ".advised" : typeof route.probability === "number" ? ".ranked" : route.made_from ? ".two-step" : ".own-set";
    return fold(`.route${kind}`, { ...card, keeps }, summary(card), content);
  });
}
