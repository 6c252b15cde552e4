// Why the network wrote one word and not another.

import { toggle } from "../core/controls.js";
import { h, note, stack } from "../core/dom.js";
import { state } from "../core/state.js";
import { attribution } from "./attribution.js";
import { patching } from "./patching.js";
import { units } from "./units.js";

const QUESTIONS = {
  attribution: ["What spoke for it", attribution],
  patching: ["Where a difference is carried", patching],
  units: ["Units and neighbours", units],
};

export function whyView(context) {
  const value = Object.hasOwn(QUESTIONS, state.question) ? state.question : "attribution";
  const names = Object.fromEntries(Object.entries(QUESTIONS).map(([name, [label]]) => [name, label]));
  return stack(
    h("div", null, toggle("question", names, { value })),
    value !== "units" &&
      context.sentence.examples?.pairs.length > 0 &&
      note("This is the network alone, with no memory or corrections, made to write the translation above."),
    QUESTIONS[value][1](context),
  );
}
