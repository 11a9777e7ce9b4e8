// Calls to the service.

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

export const get = (path) => call(path);

export const post = (path, values) => call(path, { method: "POST", body: JSON.stringify(values) });

export function upload(path, fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  return call(path, { method: "POST", body });
}

export const json = async (response) => (await response).json();
export const blob = async (response) => (await response).blob();
