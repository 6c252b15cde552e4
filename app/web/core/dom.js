// Elements are built from nodes and strings, never from HTML, so a user's text cannot become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value !== null && value !== undefined && value !== false)
      element.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

export const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const s = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const svg = (width, height, label, ...children) =>
  s("svg", { width, height, viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": label }, children);

export const element = (id) => document.getElementById(id);
export const stack = (...children) => h("div", { class: "stack" }, children);
export const columns = (...children) => h("div", { class: "columns" }, children);
export const note = (...children) => h("p", { class: "note" }, children);
export const empty = (...children) => h("p", { class: "empty" }, children);
export const card = (title, ...children) => h("section", { class: "card stack" }, h("h3", null, title), children);

export function save(blob, name) {
  const link = h("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** For a picture that has no room for a whole URL. Its data keeps all of it. */
export const shortened = (labels, longest = 24) =>
  labels.map((label) => ([...label].length > longest ? `${[...label].slice(0, longest).join("")}…` : label));

export const range = (length) => Array.from({ length }, (_, index) => index);
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const fixed = (value, digits = 3) =>
  value
    .toFixed(digits)
    .replace(/^-(?=[0.]*$)/, "")
    .replace("-", "−");
export const percent = (share) => `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;

/** As `percent`, but what would read as 0.0% is given as odds. */
export function chance(share) {
  if (share >= 0.001 || !share) return percent(share);
  const odds = 1 / share;
  if (odds >= 1e15) return `1 in 10^${Math.round(Math.log10(odds))}`;
  const notation = odds < 1e6 ? "standard" : "compact";
  return `1 in ${odds.toLocaleString("en", { notation, compactDisplay: "long", maximumSignificantDigits: 2 })}`;
}

const ruler = document.createElement("canvas").getContext("2d");
const typefaces = getComputedStyle(document.documentElement);

export function textWidths(texts, size = 13, face = "--sans") {
  ruler.font = `${size}px ${typefaces.getPropertyValue(face)}`;
  return texts.map((text) => Math.ceil(ruler.measureText(text).width));
}

/** The room inside a card that takes one of `count` columns, or of as many as the page is wide enough for. */
export function room(count = 1, narrowest = 420) {
  const whole = document.querySelector("#view").clientWidth;
  const fitting = Math.max(1, Math.min(count, Math.floor((whole + 14) / (narrowest + 14))));
  return Math.floor((whole - 14 * (fitting - 1)) / fitting) - (whole < 840 ? 26 : 38);
}
