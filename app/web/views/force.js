// Make the model write the user's own translation, and see where it is surprised.

import { card, chance, columns, empty, fixed, h, note, percent, stack, sum } from "../core/dom.js";
import { panel } from "../core/panels.js";
import { state, update } from "../core/state.js";
import { UNKNOWN, labelsOf, spelt, translationLine, wordsOf } from "../core/tokens.js";
import { traceOther } from "../core/traces.js";
import { attentionMap } from "./influence.js";

const SURPRISING = 0.1; // a probability
const TITLES = ["Step", "Token", "Probability", "Surprise, in nats", "It expected"];

let draft = {}; // what is typed and not yet scored outlasts a redraw, for as long as its source does

function verdict({ verdict: kind, step, translation, own_score: own, target_score: given }) {
  if (kind === "found") return "The search finds this translation by itself.";
  const scores = `(a log-probability of ${fixed(own, 2)} a token, against ${fixed(given, 2)} for yours), and loses yours at step ${step}.`;
  return kind === "model_error"
    ? `A model error: the model prefers “${translation}” ${scores}`
    : `A search error: the model likes yours better, but the search settles for “${translation}” ${scores}`;
}

/** A model of whole words writes nothing for one that it lacks, so its tokens are laid over the reference itself. */
function overReference(forced, reference) {
  const words = [...reference.matchAll(/[\p{L}\p{M}]+|[.!?]/gu)];
  const tokens = forced.target_tokens;
  if (!tokens.some(({ text }) => text === UNKNOWN) || words.length !== tokens.length - 1) return forced;
  const place = (index) => [...reference.slice(0, index)].length;
  const spans = words.map(({ index, 0: word }) => [place(index), place(index + word.length)]);
  const target_tokens = tokens.map((token, step) => ({ ...token, span: spans[step] ?? null }));
  return { ...forced, translation: reference, target_span: [0, [...reference].length], target_tokens };
}

function leastLikely({ target_tokens: tokens, translation }) {
  const words = wordsOf(tokens, translation).map((word) => ({
    ...word,
    logprob: sum(word.members.map((i) => tokens[i].logprob)),
  }));
  const { label, members, logprob } = words.reduce((a, b) => (b.logprob < a.logprob ? b : a));
  const steps = members.length > 1 ? `steps ${members[0]} to ${members.at(-1)}` : `step ${members[0]}`;
  return `The least likely word is “${label}”, at ${steps}: its probability is ${chance(Math.exp(logprob))}, a surprise of ${fixed(-logprob, 1)} nats.`;
}

async function scores(context, signal) {
  const forced = overReference(await traceOther(context, { target: state.target }, signal), state.target);
  const { target } = labelsOf(forced);
  const rows = forced.target_tokens.map(({ logprob, top: [best], id }, step) =>
    h(
      "tr",
      { "data-value": logprob },
      h("td", { class: "note" }, step),
      h("td", { class: "word" }, h("span", { class: "shaded", "--doubt": 1 - Math.exp(logprob) }, target[step])),
      h("td", { class: "number" }, chance(Math.exp(logprob))),
      h("td", { class: "number" }, fixed(-logprob, 2)),
      h(
        "td",
        { class: Math.exp(logprob) > SURPRISING && "note" },
        best.id !== id && `${spelt([best.text], forced)} (${percent(Math.exp(best.logprob))})`,
      ),
    ),
  );
  const head = h(
    "tr",
    null,
    TITLES.map((title, place) => h("th", { class: [2, 3].includes(place) && "right" }, title)),
  );
  const unknown = target
    .filter((_, step) => forced.target_tokens[step].text === UNKNOWN)
    .map((label) => `“${label.replace(` (${UNKNOWN})`, "")}”`);
  return stack(
    card(
      "Yours",
      translationLine(forced),
      unknown.length > 0 &&
        h("p", { class: "problem" }, `Not in the model's vocabulary, and scored as ${UNKNOWN}: ${unknown.join(", ")}.`),
      h("p", null, leastLikely(forced)),
      note(verdict(forced.diagnosis)),
    ),
    columns(
      card("Token by token", h("div", { class: "scroll" }, h("table", { class: "ruled" }, head, rows))),
      forced.attention && attentionMap(forced, { title: "Attention, forced" }),
    ),
  );
}

export function force(context) {
  const key = JSON.stringify([context.request.text, state.target]);
  const field = h("input", {
    value: draft.key === key ? draft.text : state.target,
    "data-key": `reference ${context.request.text}`,
    class: "word",
    oninput: () => (draft = { key, text: field.value }),
  });
  function onsubmit(event) {
    event.preventDefault();
    draft = {};
    update({ target: field.value.toWellFormed() });
  }
  return [
    h(
      "form",
      { class: "card row", onsubmit },
      h("label", { class: "grow" }, "Reference", field),
      h("button", { class: "primary", "data-key": "score" }, "Score it"),
    ),
    state.target.trim()
      ? panel((signal) => scores(context, signal))
      : empty("Type a translation, to see where it surprises the model."),
  ];
}
