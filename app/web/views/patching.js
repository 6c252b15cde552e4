// Change a word of the source, and see by layer and position where the network carries the change.

import { typed, wordRow } from "../core/asking.js";
import { empty, fixed, h, room } from "../core/dom.js";
import { panel } from "../core/panels.js";
import { state, update } from "../core/state.js";
import { labelsOf, spelt, wordsOf } from "../core/tokens.js";
import { askAbout } from "../core/traces.js";
import { heatMap } from "../figures/heatmap.js";
import { leastSure } from "./attribution.js";

async function sweep(context, step, signal) {
  const { sentence } = context;
  const found = await askAbout("patch", context, { other: state.changed, step }, signal);
  const [token, rival] = [found.token, found.rather_than].map(({ text }) => `“${spelt([text], sentence)}”`);
  const words = found.columns.map(({ text, other }) => spelt([text], sentence) + (text === other ? "" : ` → ${other}`));
  const steps = labelsOf(sentence).target.slice(0, found.step + 1);
  const blanks = (labels) => [null, ...labels].fill(null);
  return heatMap({
    title: "Patching",
    about:
      `The changed sentence gives “${found.other_translation}”. It takes the lead of ${token} over ${rival} from ` +
      `${fixed(found.score, 1)} nats to ${fixed(found.other_score, 1)}. Each cell gives this sentence the other's ` +
      "values at one place of one layer, and shows how much of that way it goes: 1 is all of it.",
    rows: [...found.source_points, ...found.target_points],
    columns: [...words, "", ...steps],
    values: [
      ...found.source_effects.map((row) => [...row, ...blanks(steps)]),
      ...found.target_effects.map((row) => [...blanks(words), ...row]),
    ],
    low: -1,
    width: room(),
  });
}

export function patching(context) {
  const { sentence, request } = context;
  const words = wordsOf(sentence.target_tokens, sentence.translation);
  const word = words[state.word];
  const labels = ["the first that changes", ...words.map(({ label }) => label)];
  return [
    h(
      "div",
      { class: "card stack" },
      typed({ changed: "The sentence, with a word changed" }, "Sweep", {
        blank: request.text,
        alongside: { word: -1 },
      }),
      wordRow("Explain", labels, words.indexOf(word) + 1, (place) => update({ word: place - 1, versus: 0, rival: "" })),
    ),
    state.changed
      ? panel((signal) => sweep(context, word && leastSure(word.members, sentence), signal))
      : empty("Change one word, such as a noun for one of another gender, and press Sweep."),
  ];
}
