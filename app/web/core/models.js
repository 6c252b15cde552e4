// The one list of models and memories, and what is known of each model.

import { keeping } from "./answers.js";
import { get, modelPath } from "./api.js";

const [lists, descriptions, weights] = [keeping(1), keeping(30), keeping(200)];
let [known, readings] = [null, 0];

async function read(signal) {
  const ask = async (own) => Object.assign({}, ...(await Promise.all([get("models", own), get("memories", own)])));
  const latest = await lists(readings, ask, signal);
  readings++;
  return latest;
}

export const catalogue = async (signal) => known ?? (known = await read(signal));

/** Read the list again, and say whether it has changed. */
export async function refreshCatalogue() {
  const before = JSON.stringify(known);
  known = await read();
  return JSON.stringify(known) !== before;
}

export const whyMissing = (name, { broken }) => broken[name] ?? `There is no model “${name}” here. Choose another.`;

/** Changes when the files behind a request's model or memory do, so that no kept answer outlasts them. */
export const versionOf = ({ model, memory }) => [
  known?.models.find(({ name }) => [model, model.replace(/@\d+$/, "")].includes(name))?.revision,
  known?.memories.find(({ name }) => name === memory)?.bytes,
];

const about = (kept, path, version, signal) => kept([path, version], (own) => get(path, own), signal);

/** A model's card, config, history and scores. */
export const detailOf = ({ name, revision, updated }, signal) =>
  about(descriptions, modelPath(name), [revision, updated], signal);

/** A model's registry of trace points. */
export const pointsOf = ({ name, revision }, signal, { withMemory = false } = {}) =>
  about(
    descriptions,
    `trace/points?${new URLSearchParams({ model: name, with_memory: withMemory })}`,
    revision,
    signal,
  );

export const weightRows = async ({ name, revision }, tensor, from, count, signal) =>
  (await about(weights, `${modelPath(name)}/weights/${tensor}?rows=${from}:${from + count}`, revision, signal)).values;
