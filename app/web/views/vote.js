// What a memory does at one step: its nearest moments vote, and the vote is mixed with the network's probabilities.

import { columns, fixed, h, note, percent, range, sum } from "../core/dom.js";
import { spelt } from "../core/tokens.js";
import { traceShown } from "../core/traces.js";
import { frame } from "./points.js";

const [SHOWN, ABSTAINS] = [5, 0];
const NAMED = 100; // a trace gives a token's text only if it is a candidate, so this asks for the most
const POINTS = ["output.logits", "memory.cosines", "memory.tokens", "memory.shares", "memory.weight"];

/** With a memory, a trace's candidates are the mixture's. The network's own best are found from its logits. */
export async function voteAt(shown, step, signal) {
  const traced = await traceShown(shown, { points: POINTS, steps: `${step}:${step + 1}`, top: NAMED }, signal);
  const [logits, cosines, tokens, shares, [weight]] = POINTS.map((name) => traced.tensors[name][0]);
  const scores = logits.map((logit) => logit ?? -Infinity);
  const best = scores.reduce((a, b) => Math.max(a, b));
  const logTotal = best + Math.log(sum(scores.map((score) => Math.exp(score - best))));
  const mixed = traced.target_tokens[step].top;
  const own = mixed.map((token) => ({ ...token, logprob: scores[token.id] - logTotal }));
  const neighbours = range(tokens.length)
    .map((i) => ({ id: tokens[i], cosine: cosines[i], share: shares[i] }))
    .filter(({ id, cosine }) => id !== ABSTAINS || cosine !== 0);
  return { neighbours, weight, mixed, own, best: own.toSorted((a, b) => b.logprob - a.logprob).slice(0, SHOWN) };
}

function table(titles, rows, format) {
  const cell = (value, place) => h("td", { class: "number", "data-value": value }, format[place](value));
  return h(
    "table",
    { class: "ruled" },
    h(
      "tr",
      null,
      titles.map((title, place) => h("th", { class: place > 0 && "right" }, title)),
    ),
    rows.map(([label, ...values]) => h("tr", null, h("td", { class: "word" }, label), values.map(cell))),
  );
}

export function voteCards({ neighbours, weight, mixed, own }, points, sentence) {
  const named = (name) => points.find((point) => point.name === `memory.${name}`);
  const label = (id) => {
    const token = mixed.find((each) => each.id === id);
    return id === ABSTAINS ? "(abstains)" : token ? spelt([token.text], sentence) : `(token ${id})`;
  };
  const voteFor = (id) => sum(neighbours.filter((each) => each.id === id).map(({ share }) => share));
  const votes = neighbours.map(({ id, cosine, share }) => [label(id), cosine, share]);
  const mixture = mixed
    .slice(0, SHOWN)
    .map(({ id, logprob }, place) => [label(id), Math.exp(own[place].logprob), voteFor(id), Math.exp(logprob)]);
  return [
    h("h2", null, "Consult the memory"),
    sentence.examples.exact &&
      note("This is an exact match. Its translation is forced whatever the vote, and only its own pair votes."),
    columns(
      frame(
        named("shares"),
        String(neighbours.length),
        note(named("cosines").meaning),
        table(["Next token", "Cosine", "Share"], votes, [fixed, percent]),
      ),
      h(
        "div",
        { class: "stack" },
        frame(named("weight"), "1", h("p", { class: "number", "data-value": weight }, `λ = ${fixed(weight)}`)),
        frame(
          named("mixture"),
          String(named("mixture").size),
          table(["Token", "Network", "Memory", "Mixture"], mixture, [percent, percent, percent]),
        ),
      ),
    ),
  ];
}
