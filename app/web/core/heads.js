// The attention heads that a registry of trace points has, and the ones that the link chooses.

import { select, toggle } from "./controls.js";
import { range, sum } from "./dom.js";
import { state } from "./state.js";

const KINDS = { cross: "Cross-attention", encoder: "Encoder self-attention", decoder: "Decoder self-attention" };

const kindOf = ({ axes }) => (axes[0] === "head" ? "encoder" : axes.at(-1) === "target" ? "decoder" : "cross");

export const layerOf = (name) => Number(name.match(/\.layers\.(\d+)\./)?.[1] ?? -1);

/** The weights of one kind of attention, a point for each layer. There are none in a network without heads. */
export const layersOf = (points, kind = "cross") =>
  points.filter((point) => point.heads && point.operation === "softmax" && kindOf(point) === kind);

/** The layer whose heads a reply's attention averages. */
export const replyLayer = (points) => layerOf(points.find(({ name }) => name === "attention.weights").inputs[0]);

/** A `head` of -1 is all of them. */
export function chosenHeads(points, kind = Object.hasOwn(KINDS, state.attention) ? state.attention : "cross") {
  const layers = layersOf(points, kind);
  if (!layers.length) return null;
  const layer = Math.min(state.depth < 0 ? replyLayer(points) : state.depth, layers.length - 1);
  const point = layers[layer];
  const head = Math.min(state.head, point.heads - 1);
  const title = `${KINDS[kind]}, layer ${layer}, ${head < 0 ? "mean of the heads" : `head ${head}`}`;
  return { kind, layers, layer, point, head, title };
}

export const kindToggle = ({ kind }, onchange) => toggle("attention", KINDS, { value: kind, onchange });

export const headSelects = ({ layers, layer, point, head }, onchange, all = "mean") => [
  select("Layer", range(layers.length), layer, (depth) => onchange({ depth })),
  select("Head", [all, ...range(point.heads)], head + 1, (place) => onchange({ head: place - 1 })),
];

/** A point's weights as [query][key], in one head or as the mean of all. */
export function weightsOf({ tensors }, point, head) {
  const tensor = tensors[point.name];
  const heads = point.axes[0] === "head" ? tensor : range(point.heads).map((own) => tensor.map((step) => step[own]));
  return heads[head] ?? heads[0].map((row, i) => row.map((_, j) => sum(heads.map((own) => own[i][j])) / heads.length));
}

/** The axes that the rows and the columns of `weightsOf` run over. */
export const axesOf = (point) =>
  kindOf(point) === "decoder" ? ["target", "target"] : point.axes.filter((axis) => axis !== "head");
