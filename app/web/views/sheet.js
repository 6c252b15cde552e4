import { fixed, range, sum } from "../core/dom.js";
import { weightRows } from "../core/models.js";

const LARGEST_TERMS = 3;

/** A worked sum: lines of [what, value, kind]. */
export class Sheet {
  lines = [];

  constructor(model, signal) {
    Object.assign(this, { model, signal, shape: model.config.architecture });
  }

  write(what, value, kind) {
    this.lines.push([what, value, kind]);
    return value;
  }

  weights(tensor, from = 0, count = 1) {
    return weightRows(this.model, tensor, from, count, this.signal);
  }

  products(what, left, right, name = (index) => `unit ${index}`) {
    const terms = left.map((value, index) => value * right[index]);
    const total = this.write(`${what}, the sum of ${terms.length} products`, sum(terms));
    const largest = range(terms.length).sort((a, b) => Math.abs(terms[b]) - Math.abs(terms[a]));
    for (const i of largest.slice(0, LARGEST_TERMS))
      this.write(`${name(i)}: ${fixed(left[i])} × ${fixed(right[i])}`, terms[i], "term");
    const rest = largest.slice(LARGEST_TERMS);
    if (rest.length) this.write(`and ${rest.length} smaller`, sum(rest.map((i) => terms[i])), "term");
    return total;
  }

  async linear(what, layer, row, x, biasLayer = layer) {
    const hasBias = `${biasLayer}.bias` in this.model.tensors;
    const [[weights], [bias]] = await Promise.all([
      this.weights(`${layer}.weight`, row),
      hasBias ? this.weights(`${biasLayer}.bias`, row) : [0],
    ]);
    return this.products(what, weights, x) + (hasBias ? this.write("its bias", bias) : 0);
  }

  async embedding(table, id, unit) {
    const [vector] = await this.weights(`${table}.weight`, id);
    const isScaled = this.shape.scaled_embedding ?? this.shape.tied;
    return (
      this.write(`row ${id} of the table`, vector[unit]) *
      (isScaled ? this.write("sqrt(size)", Math.sqrt(vector.length)) : 1)
    );
  }

  /** An RMS norm is a layer norm that neither centres nor shifts. */
  async norm(layer, vector, unit) {
    if (!layer) return vector[unit];
    const isCentred = this.shape.norm !== "rms";
    const [[gain], [bias]] = await Promise.all([
      this.weights(`${layer}.weight`, unit),
      isCentred ? this.weights(`${layer}.bias`, unit) : [0],
    ]);
    const mean = isCentred ? this.write("the mean of all units", sum(vector) / vector.length) : 0;
    const spread = this.write(
      isCentred ? "their standard deviation" : "the root mean square of all units",
      Math.sqrt(sum(vector.map((x) => (x - mean) ** 2)) / vector.length + (this.shape.norm_epsilon ?? 1e-5)),
    );
    const scaled = ((vector[unit] - mean) / spread) * this.write("the norm's gain", gain);
    return scaled + (isCentred ? this.write("the norm's bias", bias) : 0);
  }
}
