// The form's text as the options that the service takes.

const UNITS_G = { "": 1, g: 1, gram: 1, grams: 1, mg: 1e-3, kg: 1e3, ug: 1e-6, "µg": 1e-6, "μg": 1e-6 };

// The service splits lists of reagents. These are the entries of a field that pairs each with a number.
const items = (text) => text.split(/[\n;]|,(?!\s*\d)/).map((item) => item.trim()).filter(Boolean);

function number(label, text) {
  if (/^[1-9]\d{0,2},\d{3}(?!\d)/.test(text)) throw new Error(`${label}: write ${text} without the comma, or with a point.`);
  return text.replace(",", ".");
}

function pairs(label, example, text) {
  const pair = (item) => {
    const parts = item.match(/^(.+?)(?:\s*[=:]\s*|\s+)([\d.,]+\s*(?:wt\.? ?)?%?)$/);
    if (!parts) throw new Error(`${label}: write "${item}" as in ${example}.`);
    return [parts[1], number(label, parts[2])];
  };
  return Object.fromEntries(items(text).map(pair));
}

function grams(text) {
  if (!text.trim()) return null;
  const [, amount = "", unit] = text.trim().toLowerCase().match(/^([\d.,]+(?:e[-+]?\d+)?)\s*(\S*)$/) ?? [];
  const value = Number(number("Mass", amount)) * UNITS_G[unit];
  if (!(value > 0)) throw new Error(`Mass: write "${text.trim()}" as a positive number of g, mg or kg, as in 500 mg.`);
  return Number(value.toPrecision(12));
}

export const excess = (text) => pairs("Excess", "Li=5%", text);

export function weighOptions(state, bottles) {
  const isAuto = state.excess.trim().toLowerCase() === "auto";
  return {
    grams: grams(state.grams),
    excess: isAuto ? {} : excess(state.excess),
    auto_excess: isAuto || Boolean(state.auto),
    additives: pairs("Flux or carbon", "H3BO3=3%", state.additives),
    ratio: pairs("Mole ratio", "SrCO3=3, SrO=1", state.ratio),
    stock: bottles,
  };
}

export const searchOptions = (state, bottles) => ({
  ...weighOptions(state, bottles),
  top: state.top.trim() || 5,
  exclude: state.exclude,
  require: state.require,
  runs: state.runs,
});
