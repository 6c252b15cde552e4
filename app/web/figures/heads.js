// Many heads at a glance: a small heat map for each, with layers down and heads across.

import { roving } from "../core/controls.js";
import { s, svg } from "../core/dom.js";
import { figure, legend } from "./figure.js";
import { cells } from "./vectors.js";

const [LEFT, TOP, GAP] = [46, 20, 4];

/** `maps` are { layer, head, values }, where head -1 is a layer's mean. */
export function headGrid({ about, maps, rows, columns, chosen, width, onpick }) {
  const [first, last] = [maps[0], maps.at(-1)];
  const size = Math.max(32, Math.min(110, Math.floor((width - LEFT) / (last.head + 2))));
  const [x, y] = [(head) => LEFT + (head + 1) * size, (layer) => TOP + (layer - first.layer) * size];
  const [side, bottom] = [size - GAP, y(last.layer + 1)];
  const name = (head) => (head < 0 ? "mean" : `head ${head}`);
  const label = (text, at) => s("text", { class: "soft", ...at }, text);
  const small = maps.map(({ layer, head, values }) =>
    s(
      "g",
      {
        class: "pick",
        role: "button",
        "aria-label": `Layer ${layer}, ${name(head)}`,
        "data-key": `head-${layer}-${head}`,
        onclick: () => onpick(layer, head),
      },
      cells(values, 1, {
        transform: `translate(${x(head)} ${y(layer)}) scale(${side / columns.length} ${side / rows.length})`,
      }),
    ),
  );
  const drawing = svg(
    Math.max(x(last.head + 1), LEFT + 160),
    bottom + 22,
    "All heads",
    maps.map(({ layer, head }) => [
      layer === first.layer &&
        label(size < 50 && head >= 0 ? head : name(head), { x: x(head) + side / 2, y: 12, "text-anchor": "middle" }),
      head < 0 && label(`layer ${layer}`, { x: 0, y: y(layer) + side / 2 + 4 }),
    ]),
    roving(s("g", null, small)),
    s("rect", { class: "ring", x: x(chosen.head) - 1, y: y(chosen.layer) - 1, width: side + 2, height: side + 2 }),
    legend(LEFT - 16, bottom + 8, 0, 1),
  );
  const table = maps.flatMap(({ layer, head, values }) =>
    values.map((row, i) => [layer, head < 0 ? "mean" : head, rows[i], ...row]),
  );
  return figure({ title: "All heads", about, drawing, table: [["layer", "head", "", ...columns], ...table] });
}
