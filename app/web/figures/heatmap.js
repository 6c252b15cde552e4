import { fixed, s, shortened, svg, textWidths } from "../core/dom.js";
import { LONGEST_LABEL, figure, legend, matrixTable } from "./figure.js";

/** Target tokens down, source tokens across. `ringed` is a row to point out, and a null is left blank. */
export function heatMap({ title, about, rows, columns, values, width, low = 0, high = 1, ringed, onpick }) {
  const [rowLabels, columnLabels] = [rows, columns].map((labels) => shortened(labels, LONGEST_LABEL));
  const left = Math.max(...textWidths(rowLabels)) + 12;
  const fitting = Math.max(13, Math.floor((width - left - 36) / columns.length));
  const [across, cell] = [Math.min(38, fitting), Math.min(rows.length > 24 ? 16 : 26, Math.max(15, fitting))];
  const slant = across < 18 ? 90 : 55; // slanted labels would touch
  const [lengths, angle] = [textWidths(columnLabels), (slant * Math.PI) / 180];
  const top = Math.round(Math.sin(angle) * Math.max(...lengths)) + 20;
  const reaches = lengths.map((length, j) => Math.ceil((j + 0.5) * across + Math.cos(angle) * length) + 10);
  const bottom = top + cell * rows.length;
  const cells = values.flatMap((row, i) =>
    row.map(
      (value, j) =>
        value !== null &&
        s("rect", {
          class: `cell ${value < 0 ? "low" : "high"}${onpick ? " pick" : ""}`,
          x: left + j * across,
          y: top + i * cell,
          width: across - 1,
          height: cell - 1,
          rx: value / high > 0.1 && 2, // round corners are slow to paint, and faint cells do not show them
          "fill-opacity": Math.min(1, Math.abs(value) / high).toFixed(3),
          "data-t": i,
          "data-s": j,
          "data-value": value,
        }),
    ),
  );
  const readout = s("text", { class: "soft", x: left, y: bottom + 40 });
  const drawing = svg(
    left + Math.max(across * columns.length + 36, 180, ...reaches),
    bottom + 46,
    title,
    columnLabels.map((label, j) =>
      s(
        "text",
        { "data-s": j, transform: `translate(${left + (j + 0.5) * across + 3} ${top - 7}) rotate(-${slant})` },
        label,
      ),
    ),
    rowLabels.map((label, i) =>
      s("text", { "data-t": i, x: left - 8, y: top + (i + 0.5) * cell + 4, "text-anchor": "end" }, label),
    ),
    s("rect", {
      class: "ground",
      x: left,
      y: top,
      width: across * columns.length - 1,
      height: bottom - top - 1,
      rx: 2,
    }),
    cells,
    ringed < rows.length &&
      s("rect", {
        class: "ring",
        x: left - 1,
        y: top + ringed * cell - 1,
        width: across * columns.length + 1,
        height: cell + 1,
        rx: 3,
      }),
    legend(left - 16, bottom + 12, low, high),
    readout,
  );
  drawing.addEventListener("pointerover", ({ target: { dataset } }) => {
    readout.textContent = dataset.value
      ? `${rows[dataset.t]} ← ${columns[dataset.s]}: ${fixed(Number(dataset.value))}`
      : "";
  });
  drawing.addEventListener(
    "click",
    ({ target: { dataset } }) => dataset.value && onpick?.(Number(dataset.t), Number(dataset.s)),
  );
  return figure({ title, about, drawing, table: matrixTable(rows, columns, values) });
}
