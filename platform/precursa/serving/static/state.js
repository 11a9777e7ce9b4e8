// The page's one state. The form, the address, what the browser keeps and the answers all follow from it.

// The question, which the address holds.
export const QUESTION = {
  target: "", grams: "5", top: "5", excess: "", auto: "", additives: "", ratio: "", exclude: "", require: "", failed: "", own: "",
};
// What bears on one target alone, and so ends when another is asked for.
const OF_THE_TARGET = { failed: "", own: "", cif: null, phase: "", open: {}, report: null, advised: null, worksheetBy: "" };

// A run from a file with no outcomes worked. Beside runs that have one, the service would take it for unmeasured.
export const withOutcome = (run) => ({ ...run, outcome: run.outcome ?? "pure" });

// The user's own things, which the browser keeps and its tabs share.
const KEPT = {
  shelf: { key: "stock", read: (text) => text ?? "", write: String },
  runs: { key: "runs", read: (text) => JSON.parse(text ?? "[]").map(withOutcome), write: JSON.stringify },
};
const kept = () => Object.fromEntries(Object.entries(KEPT).map(([name, { key, read }]) => [name, read(localStorage.getItem(key))]));

export const state = {
  ...QUESTION,
  ...OF_THE_TARGET,
  ...kept(),
  linkShelf: null, // the shelf that a link brought, which is used in place of the user's own and never saved unasked
  typed: {}, // by field, what is being typed and is not yet entered
  stockFile: null, // what was reported of the last stock file: { text, skipped, notes }
  runsFile: null, // and of the last file of runs: { added, problems }
  list: null, // a file of targets, and what is asked of it
  column: "",
  details: "",
  masses: "",
  message: "", // why the last thing that the user did came to nothing
  messageAt: "", // the id of the place for it
  copied: false,
};

let onChange = () => {};
export const watch = (listener) => (onChange = listener);

export const stock = () => state.linkShelf ?? state.shelf;
export const entered = (name) => (name === "stock" ? stock() : state[name]);
export const failedSets = () => state.failed.split("\n").filter(Boolean);

export function update(changes) {
  // Saved first: if the browser has no room, the change fails whole.
  for (const [name, { key, write }] of Object.entries(KEPT)) {
    if (name in changes) localStorage.setItem(key, write(changes[name]));
  }
  Object.assign(state, changes);
  onChange();
}

export const type = (name, text) => update({ typed: { ...state.typed, [name]: text } });

// Enter what has been typed, with any other changes. A half-typed target or set waits for its own Enter.
export function enter(changes = {}, ...also) {
  const typed = {};
  const entering = {};
  for (const [name, text] of Object.entries(state.typed)) {
    (["target", "own"].includes(name) && !also.includes(name) ? typed : entering)[name] = text;
  }
  const { stock: text, ...all } = { ...entering, ...changes };
  if (text !== undefined) all[state.linkShelf === null ? "shelf" : "linkShelf"] = text;
  if ("target" in all) all.target = all.target.trim();
  const isNew = "cif" in all || ("target" in all && all.target !== state.target);
  const waiting = Object.entries(typed).filter(([name]) => !isNew && !(name in all));
  update({ ...(isNew && OF_THE_TARGET), ...all, typed: Object.fromEntries(waiting), message: "", copied: false });
}

// `target` is the formula to write, as an address cannot hold a CIF. A link to share names even an empty shelf.
export function address(target, { toShare = false } = {}) {
  const values = { ...state, target };
  const given = Object.keys(QUESTION).filter((name) => values[name] !== QUESTION[name]).map((name) => [name, values[name]]);
  if (toShare || state.linkShelf !== null || (target && stock())) given.push(["stock", stock()]);
  return `#${new URLSearchParams(given)}`;
}

// The mark tells the addresses that this page wrote with the user's shelf, which has perhaps changed since, from links.
export function writeAddress(target) {
  const mark = { ownShelf: state.linkShelf === null };
  const asks = (hash) => String([...new URLSearchParams(hash.slice(1))].filter(([name]) => name !== "stock").sort());
  const next = address(target);
  if (next === (location.hash || "#") && history.state?.ownShelf === mark.ownShelf) return;
  history[history.state && asks(next) !== asks(location.hash) ? "pushState" : "replaceState"](mark, "", next);
}

export function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const question = Object.fromEntries(Object.entries(QUESTION).map(([name, usual]) => [name, given.get(name) ?? usual]));
  const linked = history.state?.ownShelf ? null : given.get("stock");
  const linkShelf = linked === state.shelf ? null : linked;
  const others = question.target === state.target && !state.cif ? {} : OF_THE_TARGET;
  update({ ...others, ...question, linkShelf, typed: {}, message: "", copied: false });
}

window.addEventListener("popstate", readAddress);
window.addEventListener("storage", () => {
  Object.assign(state, kept());
  onChange();
});
