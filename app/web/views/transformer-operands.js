// The operations that only a Transformer's trace points have. See operands.js.

import { sum } from "../core/dom.js";

/** Abramowitz and Stegun's formula 7.1.26, which is within 2e-7. */
function erf(x) {
  const t = 1 / (1 + 0.3275911 * Math.abs(x));
  const terms = [0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429];
  return Math.sign(x) * (1 - sum(terms.map((term, power) => term * t ** (power + 1))) * Math.exp(-x * x));
}

const ACTIVATIONS = {
  relu: (x) => Math.max(0, x),
  swish: (x) => x / (1 + Math.exp(-x)),
  gelu: (x) => (x * (1 + erf(x / Math.SQRT2))) / 2,
  gelu_tanh: (x) => (x * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x ** 3)))) / 2,
};

/** The row of T5's table of biases. Some distances lie on a bucket's very edge, so this rounds as float32 does. */
export function bucketOf(distance, { buckets, farthest }, bothWays) {
  const single = Math.fround;
  const count = bothWays ? Math.floor(buckets / 2) : buckets;
  const [near, length] = [Math.floor(count / 2), Math.abs(distance)];
  const share = single(single(Math.log(single(length / near))) / single(Math.log(farthest / near)));
  const bucket = length < near ? length : Math.min(count - 1, near + Math.floor(single(share * (count - near))));
  return bucket + (distance > 0 ? count : 0);
}

/** All the sines come first, and then the cosines. */
function sinusoid(sheet, position, unit, size) {
  const wave = unit < size / 2 ? "sin" : "cos";
  const power = 2 * (unit % (size / 2));
  return sheet.write(
    `${wave}(${position} / 10000^(${power} / ${size}))`,
    Math[wave](position / 10000 ** (power / size)),
  );
}

const inDecoder = (point) => point.axes[0] === "step";

export const TRANSFORMER_OPERATIONS = {
  async place({ sheet, point, row, unit, step, now, shape }) {
    const embedding =
      row < point.prefix
        ? await sheet.embedding(point.weights[0], shape.prefix[row], unit)
        : sheet.write("the embedding e", now(point.inputs[0], row - point.prefix)[unit]);
    const position = inDecoder(point) ? step : row;
    return embedding + (shape.positions === "sinusoidal" ? sinusoid(sheet, position, unit, point.size) : 0);
  },

  async head_scores({ sheet, point, row, unit: key, step, head: chosen, now, sentence, shape }) {
    const [head, position] = inDecoder(point) ? [row, step] : [chosen, row];
    const first = head * shape.head_size;
    const [q, k] = [now(point.inputs[0]), sentence.tensors[point.inputs[1]][key]].map((vector) =>
      vector.slice(first, first + shape.head_size),
    );
    let score = sheet.products(`q · k[j] in head ${head}`, q, k, (index) => `unit ${first + index}`);
    if (shape.scaled_scores) score /= sheet.write("sqrt(head size)", Math.sqrt(shape.head_size));
    if (!point.weights.length) return score;
    const bucket = bucketOf(key - position, shape, !inDecoder(point));
    const [biases] = await sheet.weights(`${point.weights[0]}.weight`, bucket);
    return score + sheet.write(`the bias for a distance of ${key - position}, in row ${bucket}`, biases[head]);
  },

  head_sums({ sheet, point: { inputs }, points, row, unit, rowsOf, sentence, labels, shape }) {
    const head = Math.floor(unit / shape.head_size);
    const attention = points.find(({ name }) => name === inputs[0]);
    const weights = rowsOf(attention.name, head)[inDecoder(attention) ? head : row];
    const column = sentence.tensors[inputs[1]].map((value) => value[unit]);
    return sheet.products(`α[j] × v[j] in head ${head}`, weights, column, (j) => labels[attention.axes.at(-1)][j]);
  },

  async activation({ sheet, point: { inputs, weights }, unit, now, shape }) {
    const expanded = await sheet.linear("W₁ r", weights[0], unit, now(inputs[0]));
    const active = ACTIVATIONS[shape.activation](expanded);
    if (!shape.gated) return active;
    return (
      sheet.write(`${shape.activation} of that`, active) * (await sheet.linear("V r", weights[1], unit, now(inputs[0])))
    );
  },

  residual({ sheet, point: { inputs, weights }, unit, now }) {
    const [stream, output] = inputs.map((name) => now(name));
    sheet.write("the stream x", stream[unit]);
    sheet.write("the sub-layer's output o", output[unit]);
    return sheet.norm(
      weights[0],
      stream.map((value, place) => value + output[place]),
      unit,
    );
  },

  without_prefix({ sheet, point: { inputs }, row, unit, now, shape }) {
    const position = row + shape.prefix.length;
    return sheet.write(`${inputs[0]}[${position}][${unit}]`, now(inputs[0], position)[unit]);
  },

  mean_of_heads({ sheet, point: { inputs }, unit, rowsOf, shape }) {
    const heads = rowsOf(inputs[0]).map((weights) => weights.slice(shape.prefix.length));
    const mean = sum(heads.map((weights, head) => sheet.write(`head ${head}`, weights[unit], "term"))) / heads.length;
    if (!shape.prefix.length) return mean;
    return (
      sheet.write("their mean", mean) /
      sheet.write("the share that is not on the prefix", sum(heads.flat()) / heads.length)
    );
  },
};
