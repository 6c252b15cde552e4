import { toggle } from "../core/controls.js";
import { columns, h, note, stack } from "../core/dom.js";
import { panel } from "../core/panels.js";
import { state } from "../core/state.js";
import { influenceOf } from "../core/traces.js";
import { beam } from "./beam.js";
import { choose } from "./choose.js";
import { edit } from "./edit.js";
import { force } from "./force.js";
import { attentionMap, influenceMap } from "./influence.js";

const COPIED =
  "This sentence is an exact match, which is copied from its pair. An experiment cannot copy: it leans on the most similar pairs, as for a new sentence. So its numbers differ from those of the other views, and its words may too.";

async function influence(context, signal) {
  const sentence = await influenceOf(context, signal);
  const about = "Where the decoder looked. An annotation also carries its neighbours, so looking is not depending.";
  return stack(
    context.sentence.examples?.pairs.length > 0 &&
      note("This is the network alone, with no memory or corrections, made to write the translation above."),
    columns(
      sentence.attention && attentionMap(sentence, { title: "Attention", about }),
      influenceMap(sentence, "Influence"),
    ),
  );
}

// Each asks the service from inside a panel, so that a failure leaves the way to the others open.
const inPanel = (build) => (context) => panel((signal) => build(context, signal));
const EXPERIMENTS = {
  choose: ["Pick another word", choose],
  force: ["Force a reference", force],
  edit: ["Change the attention", inPanel(edit)],
  beam: ["Open the beam", inPanel(beam)],
  influence: ["Influence", inPanel(influence)],
};

export function whatIfView(context) {
  const value = Object.hasOwn(EXPERIMENTS, state.experiment) ? state.experiment : "choose";
  const names = Object.fromEntries(Object.entries(EXPERIMENTS).map(([name, [label]]) => [name, label]));
  const isCopied = context.sentence.examples?.exact && value !== "influence";
  return stack(
    h("div", null, toggle("experiment", names, { value })),
    isCopied && note(COPIED),
    EXPERIMENTS[value][1](context),
  );
}
