// Calls to the service, and the form's text as the options that it takes.

let signingIn = null;

function signIn() {
  const dialog = document.getElementById("sign-in");
  signingIn ??= new Promise((resolve) => {
    dialog.returnValue = "";
    dialog.onclose = () => {
      const field = dialog.querySelector("input");
      if (dialog.returnValue) sessionStorage.setItem("token", field.value.trim());
      field.value = "";
      signingIn = null;
      resolve(Boolean(dialog.returnValue));
    };
    dialog.showModal();
  });
  return signingIn;
}

async function call(path, request = {}) {
  const token = sessionStorage.getItem("token");
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(path, { ...request, headers }).catch(() => {
    throw new Error("The service does not answer. Is it still running?");
  });
  if (response.ok) return response;
  if (response.status === 401) {
    if (token !== sessionStorage.getItem("token")) return call(path, request);
    document.getElementById("sign-in-title").textContent = token
      ? "That token was not accepted"
      : "This service needs its token";
    if (await signIn()) return call(path, request);
  }
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `The service answered with status ${response.status}.`);
}

export const get = async (path) => (await call(path)).json();

export const post = async (path, values) =>
  (await call(path, { method: "POST", body: JSON.stringify(values) })).json();

export function upload(path, file, options) {
  const body = new FormData();
  body.append("file", file);
  if (options) body.append("options", JSON.stringify(options));
  return call(path, { method: "POST", body });
}

// The service splits lists of reagents. These are the entries of a field that pairs each with a number.
const items = (text) => text.split(/[\n;]|,(?!\s*\d)/).map((item) => item.trim()).filter(Boolean);

function number(label, text) {
  if (/^[1-9]\d{0,2},\d{3}\b/.test(text)) throw new Error(`${label}: write ${text} without the comma, or with a point.`);
  return text.replace(",", ".");
}

function pairs(label, example, text) {
  const pair = (item) => {
    const parts = item.match(/^(.+?)(?:\s*[=:]\s*|\s+)([\d.,]+\s*%?)$/);
    if (!parts) throw new Error(`${label}: write "${item}" as in ${example}.`);
    return [parts[1], number(label, parts[2])];
  };
  return Object.fromEntries(items(text).map(pair));
}

// The service reads the shelf, so that typed lines and an uploaded file mean the same.
async function shelf(text, report) {
  if (!text.trim()) {
    report?.([]);
    return null;
  }
  const body = new FormData();
  body.append("text", text);
  const { stock, skipped, notes } = await (await call("v1/stock", { method: "POST", body })).json();
  report?.([...skipped, ...notes]);
  return stock;
}

export const failedSets = (text) => text.split("\n").filter(Boolean);

export async function weighOptions(fields, reportShelf) {
  return {
    grams: number("Mass", fields.grams.value.replace(/\s*g\s*$/, "").trim()) || null,
    excess: pairs("Excess", "Li=5%", fields.excess.value),
    ratio: pairs("Mole ratio", "SrCO3=3, SrO=1", fields.ratio.value),
    stock: await shelf(fields.stock.value, reportShelf),
  };
}

export async function searchOptions(fields, reportShelf) {
  return {
    ...(await weighOptions(fields, reportShelf)),
    top: fields.top.value.trim() || 5,
    exclude: fields.exclude.value,
    require: fields.require.value,
    failed: failedSets(fields.failed.value),
  };
}
