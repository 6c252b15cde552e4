import { h, percent, sum } from "./dom.js";

const PLACEHOLDER = /^[\ue000-\ue007]$/;
const LONGEST = 24;

/** Spans count code points, where JavaScript's own indexes count UTF-16 units. */
export const slice = (text, span) => [...text].slice(...span).join("");

export const bare = (piece) => piece.replace(/^▁(?=.)/, "");

function label(token, text) {
  if (!token.span || !(PLACEHOLDER.test(token.text) || token.text.startsWith("<0x"))) return bare(token.text);
  const hidden = [...slice(text, token.span)];
  return hidden.slice(0, LONGEST).join("") + (hidden.length > LONGEST ? "…" : "");
}

export const labelsOf = (sentence) => ({
  source: sentence.source_tokens.map((token) => label(token, sentence.text)),
  target: sentence.target_tokens.map((token) => label(token, sentence.translation)),
});

/** Runs of tokens that spell one word each. Punctuation and the end token stand alone. */
export function wordsOf(tokens, text) {
  const words = [];
  tokens.forEach((token, index) => {
    const before = tokens[index - 1];
    const spells = (each) => each.span && /[\p{L}\p{N}\ue000-\ue007]/u.test(each.text);
    const touches = before?.span && token.span && token.span[0] <= before.span[1];
    const joins = before?.text === "▁" || (touches && (token.text === "'" || (spells(token) && spells(before))));
    if (joins && token.span) words.at(-1).push(index);
    else words.push([index]);
  });
  return words.map((members) => {
    const [first, last] = [tokens[members[0]], tokens[members.at(-1)]];
    const whole = members.length > 1 ? { text: "\ue000", span: [first.span[0], last.span[1]] } : first;
    return { members, label: label(whole, text) };
  });
}

/** Attention between words: summed over a source word's pieces, averaged over a target word's. */
export const mergeAttention = (attention, sources, targets) =>
  targets.map((target) =>
    sources.map(
      (source) =>
        sum(target.members.flatMap((i) => source.members.map((j) => attention[i][j]))) / target.members.length,
    ),
  );

/** A stretch of a translation (an array of code points), with each token shaded by the model's doubt. */
export function shaded(characters, [start, end], tokens, { from = Infinity } = {}) {
  const parts = [];
  let done = start;
  tokens.forEach((token, index) => {
    if (!token.span || token.span[0] < done) return;
    const chance = Math.exp(token.logprob);
    const attributes = {
      class: index >= from ? "shaded changed" : "shaded",
      "--doubt": 1 - chance,
      "data-token": index,
      title: `${percent(chance)} likely`,
    };
    parts.push(
      characters.slice(done, token.span[0]).join(""),
      h("span", attributes, characters.slice(...token.span).join("")),
    );
    done = token.span[1];
  });
  return [parts, characters.slice(done, end).join("")];
}

/** A traced sentence's translation. Given another, the tokens from their first difference on stand out. */
export function translationLine(sentence, before) {
  const characters = [...sentence.translation];
  const tokens = sentence.target_tokens;
  const differs = before ? tokens.findIndex((token, index) => token.id !== before.target_tokens[index]?.id) : -1;
  const from = differs < 0 ? Infinity : differs;
  return h("p", { class: "sentence" }, shaded(characters, [0, characters.length], tokens, { from }));
}
