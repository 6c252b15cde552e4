// The frame around every figure, and its exports.

import { button } from "../core/controls.js";
import { h, note, s, save } from "../core/dom.js";

const STYLES = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-width",
  "stroke-opacity",
  "stroke-dasharray",
  "stroke-linecap",
  "opacity",
];
const TEXT_STYLES = ["font-family", "font-size", "font-weight", "font-style"];
export const LONGEST_LABEL = 80; // characters, in a figure that grows to fit its labels
const LARGEST_CANVAS = 16000;

/** `table` is the figure's data: a header row, then rows that each begin with their label. */
export function figure({ title, about, drawing, table }) {
  const name = title.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  const makers = {
    SVG: () => toSvg(drawing),
    PNG: () => toPng(drawing),
    JSON: () =>
      new Blob([JSON.stringify({ title, columns: table[0], rows: table.slice(1) })], { type: "application/json" }),
    CSV: () =>
      new Blob(["\ufeff", table.map((row) => `${row.map(csvCell).join(",")}\r\n`).join("")], { type: "text/csv" }),
  };
  const exports = Object.entries(makers).map(([kind, make]) =>
    button(kind, async () => save(await make(), `vitrail-${name}.${kind.toLowerCase()}`), {
      "aria-label": `Save ${title} as ${kind}`,
      "data-key": `${name}-${kind}`,
    }),
  );
  return h(
    "figure",
    { class: "card", "data-figure": name },
    h("figcaption", null, h("h3", null, title), h("span", { class: "exports" }, exports), about && note(about)),
    h("div", { class: "scroll" }, drawing),
  );
}

export const matrixTable = (rows, columns, values) => [["", ...columns], ...rows.map((row, i) => [row, ...values[i]])];

/** Steps from one value to another. Values below zero are amber and those above are blue. */
export function legend(x, y, low, high) {
  const steps = Array.from({ length: 21 }, (_, step) => low + ((high - low) * step) / 20);
  const text = (value) => String(Number(value.toPrecision(2))).replace("-", "−");
  return s(
    "g",
    { transform: `translate(${x} ${y})`, "aria-label": `Scale from ${text(low)} to ${text(high)}`, role: "img" },
    s("text", { class: "soft", x: 24, y: 9, "text-anchor": "end" }, text(low)),
    s("rect", { class: "ground", x: 30, width: 105, height: 9 }),
    steps.map((value, step) =>
      s("rect", {
        class: value < 0 ? "low" : "high",
        x: 30 + 5 * step,
        width: 5,
        height: 9,
        "fill-opacity": Math.abs(value) / high,
      }),
    ),
    s("text", { class: "soft", x: 141, y: 9 }, text(high)),
  );
}

// A spreadsheet would run text that starts like a formula.
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${value.replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
}

/** A saved file has no stylesheet, so each element takes its look along. */
function toSvg(drawing) {
  const copy = drawing.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  drawing.querySelectorAll("*").forEach((element, index) => {
    const look = getComputedStyle(element);
    for (const name of element.tagName === "text" ? [...STYLES, ...TEXT_STYLES] : STYLES) {
      copies[index].setAttribute(name, look.getPropertyValue(name));
    }
  });
  copy.prepend(
    s("rect", { width: "100%", height: "100%", fill: getComputedStyle(drawing.closest("figure")).backgroundColor }),
  );
  const xml = new XMLSerializer().serializeToString(copy).replace(/[\p{Cc}\ufffe\uffff]/gu, " ");
  return new Blob([xml], { type: "image/svg+xml" });
}

async function toPng(drawing) {
  const image = h("img", { src: URL.createObjectURL(toSvg(drawing)) });
  await image.decode();
  const scale = Math.min(2, LARGEST_CANVAS / Math.max(image.width, image.height));
  const canvas = h("canvas", { width: Math.round(image.width * scale), height: Math.round(image.height * scale) });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob(resolve));
}
