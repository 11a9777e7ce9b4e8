// Views are plain values, which `show` puts on the page by changing only what differs, so that focus and typing survive.
// Text only ever enters as text nodes: nothing typed or uploaded can become markup.

export function el(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  return { tag, properties: classes.length ? { className: classes.join(" "), ...properties } : properties, children };
}

const viewOf = new WeakMap();
const USER_SET = new Set(["value", "checked", "open"]);

function patched(node, view) {
  if (view instanceof Node) return view;
  if (!view.tag) {
    if (node?.nodeType !== Node.TEXT_NODE) return new Text(view);
    if (node.data !== view) node.data = view;
    return node;
  }
  const before = viewOf.get(node);
  const fits = before?.tag === view.tag && String(Object.keys(before.properties)) === String(Object.keys(view.properties));
  const element = fits ? node : document.createElement(view.tag);
  show(element, ...view.children);
  for (const [name, value] of Object.entries(view.properties)) {
    if (!fits || value !== (USER_SET.has(name) ? element : before.properties)[name]) element[name] = value;
  }
  viewOf.set(element, view);
  return element;
}

// What is absent leaves an empty text, so that its siblings keep their places.
export function show(parent, ...views) {
  const nodes = [...parent.childNodes];
  const flat = views.flat(Infinity);
  for (const [at, view] of flat.entries()) {
    const node = patched(nodes[at], view || "");
    if (!nodes[at]) parent.append(node);
    else if (node !== nodes[at]) nodes[at].replaceWith(node);
  }
  for (const node of nodes.slice(flat.length)) node.remove();
}

export const $ = (id) => document.getElementById(id);

export const button = (label, onclick, kind = "") => el(`button${kind}`, { type: "button", onclick }, label);

export const chip = (content, label, onclick) =>
  el("span.chip", {}, el("span", {}, content), el("button", { type: "button", ariaLabel: label, onclick }, "×"));

export const problem = (message) => message && el("p.problem", { role: "alert" }, message);

export function download(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
