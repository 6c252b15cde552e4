import { fixed, s, shortened, sum, svg, textWidths } from "../core/dom.js";
import { figure } from "./figure.js";

const [ROW, JOINT] = [44, 34];

/** A column for each step of a beam search, best candidate first. `winners` has the bold path's place at each step. */
export function beamTree(tree, winners, labelOf) {
  const labels = tree.map((nodes) => shortened(nodes.map(labelOf)));
  const widths = labels.map((own) => Math.max(40, ...textWidths(own)) + 16);
  const left = (step) => sum(widths.slice(0, step)) + JOINT * step + 2;
  const parts = tree.flatMap((nodes, step) =>
    nodes.map((node, place) => {
      const [x, y, wins] = [left(step), ROW * place + 2, winners[step] === place];
      const from = `${x - JOINT} ${ROW * node.parent + 20}C${x - JOINT / 2} ${ROW * node.parent + 20}`;
      const box = { x, y, width: widths[step], height: 36, rx: 7 };
      return s(
        "g",
        { opacity: node.fate === "dropped" ? 0.45 : 1, "data-fate": node.fate },
        node.parent !== null &&
          s("path", {
            class: wins ? "link" : "wire",
            d: `M${from} ${x - JOINT / 2} ${y + 18} ${x} ${y + 18}`,
            "stroke-width": 3,
          }),
        s("rect", {
          ...box,
          class: node.fate === "dropped" ? "wire dashed" : wins ? "high" : "ground",
          "fill-opacity": wins ? 0.2 : 1,
        }),
        node.fate === "finished" && s("rect", { ...box, class: "ring" }),
        s("text", { x: x + 8, y: y + 16, "font-weight": wins ? 600 : 400 }, labels[step][place]),
        s("text", { class: "soft", x: x + 8, y: y + 30 }, fixed(node.logprob, 2)),
      );
    }),
  );
  const rows = tree.flatMap((nodes, step) =>
    nodes.map((node, place) => [step, place, node.parent, labelOf(node), node.logprob, node.fate]),
  );
  return figure({
    title: "The beam",
    about:
      "Each column is a step, and each candidate shows its path's total log-probability. Dashed ones were dropped, ringed ones finished, and the winner is in bold.",
    drawing: svg(left(tree.length), ROW * Math.max(...tree.map((nodes) => nodes.length)), "The beam", parts),
    table: [["step", "place", "parent", "token", "logprob", "fate"], ...rows],
  });
}
