import { roving } from "../core/controls.js";
import { s, shortened, sum, svg, textWidths } from "../core/dom.js";
import { LONGEST_LABEL, figure, matrixTable } from "./figure.js";

const FAINTEST = 0.04;
const GAP = 12;

const widthsOf = (labels) => textWidths(labels, 19, "--serif");

export const fitsAcross = (sides, width) =>
  sides.every((labels) => sum(widthsOf(labels)) + GAP * labels.length <= width);

/** The two sentences, joined by lines as strong as their weights: in two rows if they fit, or else in two columns. */
export function links({ title, about, rows, columns, values, width }) {
  const sides = [columns, rows].map((labels) => shortened(labels, LONGEST_LABEL));
  const { size, places, curve } = (fitsAcross(sides, width) ? across : down)(sides, width);
  const lines = values.flatMap((row, i) =>
    row.map(
      (value, j) =>
        value >= FAINTEST &&
        s("path", {
          class: "link",
          d: curve(places[0][j], places[1][i]),
          "stroke-width": 0.6 + 4.5 * value,
          "stroke-opacity": 0.06 + 0.85 * value,
          "data-s": j,
          "data-t": i,
        }),
    ),
  );
  const words = (side, key) =>
    roving(
      s(
        "g",
        null,
        sides[side].map((label, index) =>
          s("text", { class: "word pick", [key]: index, ...places[side][index] }, label),
        ),
      ),
    );
  const drawing = svg(...size, title, lines, words(0, "data-s"), words(1, "data-t"));
  return figure({ title, about, drawing, table: matrixTable(rows, columns, values) });
}

function across(sides, room) {
  const width = Math.min(room, 1.9 * Math.max(...sides.map((labels) => sum(widthsOf(labels)) + GAP * labels.length)));
  const places = sides.map((labels, side) => {
    const widths = widthsOf(labels);
    const gap = (width - sum(widths)) / labels.length;
    return widths.map((own, index) => ({
      x: sum(widths.slice(0, index)) + gap * (index + 0.5) + own / 2,
      y: side ? 158 : 20,
      "text-anchor": "middle",
    }));
  });
  return { size: [width, 168], places, curve: (a, b) => `M${a.x} 32C${a.x} 84 ${b.x} 84 ${b.x} 136` };
}

function down(sides, room) {
  const height = 25 * Math.max(...sides.map((labels) => labels.length));
  const [left, right] = sides.map((labels) => Math.max(...widthsOf(labels)) + 8);
  const width = Math.max(left + right + 90, Math.min(room, 420));
  const places = sides.map((labels, side) =>
    labels.map((_, index) => ({
      x: side ? width - right : left,
      y: ((index + 0.5) * height) / labels.length + 6,
      "text-anchor": side ? "start" : "end",
    })),
  );
  const middle = (left + width - right) / 2;
  const curve = (a, b) => `M${a.x + 8} ${a.y - 6}C${middle} ${a.y - 6} ${middle} ${b.y - 6} ${b.x - 8} ${b.y - 6}`;
  return { size: [width, height], places, curve };
}
