// Hidden states as colour. Cells of one shade share a path, since there can be tens of thousands.

import { range, s, shortened, svg, textWidths } from "../core/dom.js";
import { figure, legend, matrixTable } from "./figure.js";

const SHADES = 12;

/** The size that full colour stands for: large values are rare, and would wash out the rest. */
export function scaleOf(matrix) {
  const sizes = Float32Array.from(matrix.flat(), Math.abs).sort();
  return sizes[Math.floor(0.99 * sizes.length)] || 1;
}

/** One unit square for each value. */
export function cells(matrix, scale, attributes) {
  const paths = new Map();
  matrix.forEach((row, y) =>
    row.forEach((value, x) => {
      const shade = Math.max(-SHADES, Math.min(SHADES, Math.round((value / scale) * SHADES)));
      if (shade) paths.set(shade, `${paths.get(shade) ?? ""}M${x} ${y}h1v1h-1z`);
    }),
  );
  return s(
    "g",
    { "shape-rendering": "crispEdges", ...attributes },
    s("rect", { class: "ground", width: matrix[0].length, height: matrix.length }),
    [...paths].map(([shade, d]) =>
      s("path", { class: shade < 0 ? "low" : "high", d, "fill-opacity": Math.abs(shade) / SHADES }),
    ),
  );
}

/** A tensor stretched over its container. A click picks one of its numbers. */
export function strip(matrix, scale, label, onpick) {
  const [rows, units] = [matrix.length, matrix[0].length];
  const onclick = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const place = (offset, length, count) => Math.max(0, Math.min(count - 1, Math.floor((offset / length) * count)));
    onpick(place(event.clientY - box.top, box.height, rows), place(event.clientX - box.left, box.width, units));
  };
  const height = rows === 1 ? 22 : Math.min(90, 8 * rows);
  const attributes = { class: "fluid", height, viewBox: `0 0 ${units} ${rows}`, preserveAspectRatio: "none", onclick };
  return s("svg", { ...attributes, role: "img", "aria-label": label }, cells(matrix, scale));
}

export function stateMap({ title, about, rows, values, width }) {
  const left = Math.max(...textWidths(shortened(rows))) + 10;
  const [units, scale] = [values[0].length, scaleOf(values)];
  const drawing = svg(
    width,
    18 * rows.length + 26,
    title,
    shortened(rows).map((label, i) => s("text", { x: left - 8, y: 18 * i + 13, "text-anchor": "end" }, label)),
    cells(values, scale, { transform: `translate(${left} 0) scale(${(width - left) / units} 18)` }),
    legend(left, 18 * rows.length + 12, -scale, scale),
  );
  return figure({ title, about, drawing, table: matrixTable(rows, range(units).map(String), values) });
}
