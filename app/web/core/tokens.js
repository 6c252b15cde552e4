import { h, percent, range, sum } from "./dom.js";

const PLACEHOLDER = /^[\ue000-\ue007]$/;
const LONGEST = 24;
const START = { text: "<s>", span: null };

/** Spans count code points, where JavaScript's own indexes count UTF-16 units. */
export const slice = (text, span) => [...text].slice(...span).join("");

export const bare = (piece) => piece.replace(/^▁(?=.)/, "");

/** Pieces that have no place in any text, such as those that were not chosen. */
export const spelt = (pieces) =>
  pieces
    .map((piece) => (PLACEHOLDER.test(piece) ? "[placeholder]" : piece))
    .join("")
    .replaceAll("▁", " ")
    .trim() || "▁";

function excerpt(text, span) {
  const characters = [...slice(text, span)];
  return characters.slice(0, LONGEST).join("") + (characters.length > LONGEST ? "…" : "");
}

const shareSpan = (one, other) => one.span?.[1] > one.span?.[0] && String(one.span) === String(other?.span);

/** A token is shown as the network knows it, and with the user's text if it only stands in for that. */
const piecesOf = (tokens, text) =>
  tokens.map((token, index) => {
    const { text: piece, span } = token;
    if (!span) return bare(piece);
    if (PLACEHOLDER.test(piece) || piece.startsWith("<0x")) return excerpt(text, span);
    const isShared = shareSpan(token, tokens[index - 1]) || shareSpan(token, tokens[index + 1]);
    return isShared ? `${excerpt(text, span)} (${bare(piece)})` : bare(piece);
  });

export const labelsOf = (sentence) => ({
  source: piecesOf(sentence.source_tokens, sentence.text),
  target: piecesOf(sentence.target_tokens, sentence.translation),
});

/** The labels along each axis of a trace point. A model's prefix is in brackets, as it is not the user's text. */
export function axisLabels(sentence, { prefix }) {
  const { source, target } = labelsOf(sentence);
  const input = [...prefix.map((piece) => `[${bare(piece)}]`), ...source];
  return { source, input, step: target, target: [START.text, ...target.slice(0, -1)] };
}

/** The same axes in words, with the whole prefix as one. */
export function axisWords({ source_tokens: sources, target_tokens: targets, text, translation }, { prefix }) {
  const task = prefix.length ? [{ members: range(prefix.length), label: "[task prefix]" }] : [];
  const shifted = (word) => ({ ...word, members: word.members.map((index) => index + prefix.length) });
  return {
    input: [...task, ...wordsOf(sources, text).map(shifted)],
    step: wordsOf(targets, translation),
    target: wordsOf([START, ...targets.slice(0, -1)], translation),
  };
}

/** Runs of tokens that spell one word each. Punctuation and the end token stand alone. */
export function wordsOf(tokens, text) {
  const words = [];
  tokens.forEach((token, index) => {
    const before = tokens[index - 1];
    const spells = (each) => each.span && /[\p{L}\p{N}\ue000-\ue007]/u.test(each.text);
    const touches = before?.span && token.span && token.span[0] <= before.span[1];
    const joins = before?.text === "▁" || (touches && (token.text === "'" || (spells(token) && spells(before))));
    if ((joins && token.span) || shareSpan(token, before)) words.at(-1).push(index);
    else words.push([index]);
  });
  return words.map((members) => {
    const [first, last] = [tokens[members[0]], tokens[members.at(-1)]];
    // The network may have read “77” for “seventy-seven”. That it could not read a word at all is worth seeing.
    const isText = first.span && last.span[1] > first.span[0] && (members.length > 1 || first.text !== "<unk>");
    return { members, label: isText ? excerpt(text, [first.span[0], last.span[1]]) : bare(first.text) };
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
