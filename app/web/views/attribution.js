// Click a word, pick its rival, and see what spoke for each.

import { typed, wordRow } from "../core/asking.js";
import { select } from "../core/controls.js";
import { fixed, h, note, percent, range, stack, sum } from "../core/dom.js";
import { panel } from "../core/panels.js";
import { state, update } from "../core/state.js";
import { spelt, wordsOf } from "../core/tokens.js";
import { askAbout, traceShown } from "../core/traces.js";
import { signedBars } from "../figures/signed.js";

const RIVALS = 4;
const METHODS = {
  occlusion: ["Occlusion", "What the lead loses when that word's tokens are blanked, one at a time."],
  integrated_gradients: ["Integrated gradients", "Each word's share of the lead, as all the words fade in together."],
  gradient_x_input: ["Gradient × input", "How fast the lead falls as that word begins to fade."],
};

/** Of some steps, the one at which the network was least sure. */
export const leastSure = (steps, { target_tokens: tokens }) =>
  steps.reduce((least, step) => (tokens[step].logprob < tokens[least].logprob ? step : least));

/** A token that could stand at `step`, with the pieces of its word that come before it. */
const inWord = (token, step, { members: [first] }, sentence) =>
  spelt(
    [...sentence.target_tokens.slice(first, step), token].map(({ text }) => text),
    sentence,
  );

const byWord = (tokens, text, values) =>
  wordsOf(tokens, text).map(({ label, members }) => [label, sum(members.map((member) => values[member]))]);

async function evidence(context, word, question, signal) {
  const { sentence } = context;
  const found = await askAbout("attribute", context, question, signal);
  const [token, rival] = [found.token, found.rather_than].map(
    (each) => each && `“${inWord(each, found.step, word, sentence)}”`,
  );
  const written = sentence.target_tokens.slice(0, found.step);
  const lead = rival
    ? `The lead of ${token} over ${rival}`
    : `With no rival, the lead is the log-probability of ${token}. It`;
  return signedBars({
    title: "Attribution",
    about: `${lead} is ${fixed(found.score, 2)} nats, and ${fixed(found.baseline, 2)} with every word absent. ${METHODS[found.method][1]}`,
    sides: [rival ? `for ${rival}` : `against ${token}`, `for ${token}`],
    groups: [
      ["Source", byWord(sentence.source_tokens, sentence.text, found.attribution)],
      ["Already written", byWord(written, sentence.translation, found.target_attribution)],
    ].filter(([, rows]) => rows.length),
  });
}

async function rivalry(context, word, signal) {
  const step = leastSure(word.members, context.sentence);
  const { id, top } = (await traceShown(context, {}, signal)).target_tokens[step];
  const rivals = top.filter((each) => each.id !== id).slice(0, RIVALS);
  const labels = rivals.map((rival) => [
    inWord(rival, step, word, context.sentence),
    h("small", null, percent(Math.exp(rival.logprob))),
  ]);
  const [methods, versus] = [Object.keys(METHODS), Math.min(state.versus, rivals.length)];
  const method = methods.includes(state.method) ? state.method : methods[0];
  const question = { step, method, rather_than: state.rival || rivals[versus]?.id };
  return stack(
    h(
      "div",
      { class: "card row" },
      wordRow("Rather than", [...labels, "anything else"], !state.rival && versus, (place) =>
        update({ versus: place, rival: "" }),
      ),
      typed({ rival: "Another word" }, "Compare"),
      select(
        "Method",
        methods.map((name) => METHODS[name][0]),
        methods.indexOf(method),
        (place) => update({ method: methods[place] }),
      ),
    ),
    panel((own) => evidence(context, word, question, own)),
  );
}

export function attribution(context) {
  const { sentence } = context;
  const words = wordsOf(sentence.target_tokens, sentence.translation);
  const doubted = leastSure(range(sentence.target_tokens.length), sentence);
  const word = words[state.word] ?? words.find(({ members }) => members.includes(doubted));
  const row = wordRow(
    "Why",
    words.map(({ label }) => label),
    words.indexOf(word),
    (place) => update({ word: place, versus: 0, rival: "" }),
  );
  return [
    h(
      "div",
      { class: "card stack" },
      row,
      word.members.length > 1 && note("This word has several pieces. Its rivals are those of the least sure one."),
    ),
    panel((signal) => rivalry(context, word, signal)),
  ];
}
