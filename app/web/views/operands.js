// Redo the arithmetic behind one number, from its inputs in the trace and the model's weights.

import { fixed, h, range, sum } from "../core/dom.js";
import { Sheet } from "./sheet.js";
import { TRANSFORMER_OPERATIONS } from "./transformer-operands.js";

const START = 1;

const sigmoid = (x) => 1 / (1 + Math.exp(-x));

/** A GRU's weights are stacked in thirds. */
async function products({ sheet, point, unit, now, before }, third) {
  const row = third * point.size + unit;
  const fromInput = await sheet.linear("W x", point.weights[0], row, now(point.inputs[0]));
  return [fromInput, await sheet.linear("U s", point.weights[1], row, before(point.inputs[1]))];
}

async function gate(given, third) {
  return sigmoid(given.sheet.write("their sum", sum(await products(given, third))));
}

async function candidate(given) {
  const { sheet, point, unit, now } = given;
  const [fromInput, fromState] = await products(given, 2);
  const reset = sheet.write("the reset gate r", now(point.inputs[2])[unit]);
  return Math.tanh(sheet.write("W x + r × U s", fromInput + reset * fromState));
}

function blend({ sheet, point: { inputs }, unit, now, before }) {
  const update = sheet.write("the update gate z", now(inputs[0])[unit]);
  return (
    (1 - update) * sheet.write("the candidate n", now(inputs[1])[unit]) +
    update * sheet.write("the old state s", before(inputs[2])[unit])
  );
}

function copy({ sheet, point: { inputs }, unit, before }) {
  const places = inputs.flatMap((name) => before(name).map((value, place) => [`${name}[${place}]`, value]));
  return sheet.write(...places[unit]);
}

function norm({ sheet, point, unit, now }) {
  const x = now(point.inputs[0]);
  sheet.write(`${point.inputs[0]}[${unit}]`, x[unit]);
  return sheet.norm(point.weights[0], x, unit);
}

function stacked({ sheet, point, unit, now, shape }) {
  const directions = shape.bidirectional ? 2 : 1;
  const layers = range(point.inputs.length / directions).map((layer) =>
    point.inputs.slice(layer * directions, (layer + 1) * directions).flatMap((name) => now(name)),
  );
  layers.forEach((states, layer) => sheet.write(`layer ${layer}'s state`, states[unit]));
  return sheet.norm(
    point.weights[0],
    layers[0].map((_, place) => sum(layers.map((states) => states[place]))),
    unit,
  );
}

function finalStates({ sentence, shape }) {
  const annotations = sentence.tensors["encoder.annotations"];
  return [annotations.at(-1).slice(0, shape.encoder_size), annotations[0].slice(shape.encoder_size)];
}

// One for each `operation` in the registry of trace points.
const OPERATIONS = {
  look_up({ sheet, point, unit, row, step, sentence }) {
    const id =
      point.axes[0] === "source" ? sentence.source_tokens[row].id : (sentence.target_tokens[step - 1]?.id ?? START);
    return sheet.embedding(point.weights[0], id, unit);
  },
  copy,
  linear: ({ sheet, point: { weights, inputs }, unit, now }) =>
    sheet.linear(`row ${unit} · ${inputs[0]}`, weights[0], unit, now(inputs[0]), weights.at(-1)),
  tanh_linear: async ({ sheet, point, unit, now }) =>
    Math.tanh(await sheet.linear("W s", point.weights[0], unit, now(point.inputs[0]))),
  add: ({ sheet, point, unit, now }) =>
    sheet.write("W q", now(point.inputs[0])[unit]) + sheet.write("U h[j]", now(point.inputs[1])[unit]),
  tanh: ({ sheet, point, unit, now }) => Math.tanh(sheet.write("W q + U h[j]", now(point.inputs[0])[unit])),
  norm,
  rms_norm: norm,
  sum_of_layers: stacked,
  reset_gate: (given) => gate(given, 0),
  update_gate: (given) => gate(given, 1),
  candidate,
  blend,
  async hand_over(given) {
    const { sheet, point, unit, shape } = given;
    const summary = finalStates(given)[Number(shape.bidirectional)];
    return shape.bridge
      ? Math.tanh(await sheet.linear("W h", point.weights[0], unit, summary))
      : sheet.write("the last annotation", summary[unit]);
  },
  final_states: (given) => given.sheet.write("the encoder's final state", finalStates(given).flat()[given.unit]),
  dot: async ({ sheet, point, unit, now, shape }) =>
    sheet.products(
      "v · tanh",
      await sheet.weights(point.weights[0], 0, shape.attention_size),
      now(point.inputs[0], unit),
    ),
  softmax({ sheet, point, unit, now }) {
    const scores = now(point.inputs[0]);
    const best = Math.max(...scores);
    sheet.write("this score", scores[unit]);
    sheet.write("the best score", best);
    const own = sheet.write("exp(score − best)", Math.exp(scores[unit] - best));
    return own / sheet.write("the same, summed over all positions", sum(scores.map((score) => Math.exp(score - best))));
  },
  weighted_sum({ sheet, point: { inputs }, unit, now, sentence, labels }) {
    const column = sentence.tensors[inputs[1]].map((annotation) => annotation[unit]);
    return sheet.products("α[j] × h[j]", now(inputs[0]), column, (j) => labels.source[j]);
  },
  async maxout({ sheet, point, unit, now }) {
    const x = point.inputs.flatMap((name) => now(name));
    return Math.max(
      await sheet.linear("first half", point.weights[0], unit, x),
      await sheet.linear("second half", point.weights[0], point.size + unit, x),
    );
  },
  ...TRANSFORMER_OPERATIONS,
};

/**
 * `given` holds the point, the number's place, and `now` and `before`, which look up other points.
 * If it has `goOn`, that adds lines after the result.
 */
export async function operands(given, signal) {
  const sheet = new Sheet(given.model, signal);
  const { point } = given;
  let result = await OPERATIONS[point.operation]({ ...given, sheet, shape: sheet.shape });
  if (point.name === "decoder.readout" && sheet.shape.scaled_readout)
    result /= sheet.write("sqrt(size)", Math.sqrt(point.size));
  sheet.write(point.formula, result, "result");
  await given.goOn?.(sheet, result);
  const lines = sheet.lines.map(([what, value, kind]) =>
    h("tr", { class: kind, "data-value": value }, h("td", null, what), h("td", { class: "number" }, fixed(value, 4))),
  );
  return h("div", { class: "operands" }, h("table", null, h("caption", { class: "eyebrow" }, given.title), lines));
}
