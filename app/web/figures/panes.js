// The parts of a network's diagram. A pane shows a real vector's first sixteen units.

import { range, s } from "../core/dom.js";
import { cells } from "./vectors.js";

export const PANE = 28;

export function pane(vector, x, y, scale = 1.5) {
  const grid = range(4)
    .map((row) => vector.slice(4 * row, 4 * row + 4))
    .filter((row) => row.length);
  return [
    cells(grid, scale, { transform: `translate(${x - PANE / 2} ${y - PANE / 2}) scale(${PANE / 4})` }),
    s("rect", { class: "wire", x: x - PANE / 2, y: y - PANE / 2, width: PANE, height: PANE, rx: 2 }),
  ];
}

export function arrow(from, to, y) {
  const way = Math.sign(to - from);
  const [start, end] = [from + way * (PANE / 2 + 2), to - way * (PANE / 2 + 2)];
  return [
    s("path", { class: "wire", d: `M${start} ${y}H${end}` }),
    s("path", { class: "head", d: `M${end} ${y}l${-6 * way} -3.5v7z` }),
  ];
}
