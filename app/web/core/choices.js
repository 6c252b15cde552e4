// What the link's choices come to: a model, a text, and a request's options.

import { correctionsFor, examplesOf } from "./corrections.js";
import { whyMissing } from "./models.js";
import { SAMPLES } from "./samples.js";

const WIDEST_BEAM = 16;
const SMALL_VOCABULARY = 4000; // tokens: such a model cannot read ordinary text
export const LAB = "lab";

export const isSmall = (model) => model.vocabulary < SMALL_VOCABULARY && model.samples.length > 0;

/** Until a model is chosen, Training has its own: the one that is made to be watched. */
export const modelNameOf = ({ model, view }, { models, default: standard }) =>
  model || (view === "training" && models.some(({ name }) => name === LAB) ? LAB : standard);

export function modelOf(chosen, catalogue) {
  const name = modelNameOf(chosen, catalogue);
  const model = catalogue.models.find((each) => each.name === name);
  if (!model) throw new Error(whyMissing(name, catalogue));
  return model;
}

export const textOf = ({ sample, text }, model) =>
  model.samples[sample] ??
  text ??
  (isSmall(model) ? model.samples[0] : (SAMPLES[model.languages[0]] ?? model.samples[0] ?? ""));

export const beamOf = ({ beam }) => Math.max(1, Math.min(WIDEST_BEAM, beam));

export const optionsOf = (chosen, model) => ({
  model: model.name,
  beam: beamOf(chosen),
  memory: chosen.memory || undefined,
  examples: examplesOf(correctionsFor(model.languages)),
});
