import { h, percent, range, sum } from "./dom.js";

const PLACEHOLDER = /^[\ue000-\ue007]$/;
const START = { text: "<s>", span: null };
export const UNKNOWN = "<unk>";

const ELISION = /(?:[cdjlmnst]|\p{L}*qu)['’](?=\p{L})/u; // French “l'” is a word by itself, unlike English “don'”
const INITIALS = /(?:\p{L}\.){2,}/u;
const LETTERS = /[\p{L}\p{N}\p{M}]+/u;
const JOINT = /['’‑-]|(?<=\d)[.,:](?=\d)|(?<=\b\d{1,3})\p{Zs}(?=\d{3}\b)/u;
const WORD = new RegExp(
  `${ELISION.source}|${INITIALS.source}|\\p{Sc}?${LETTERS.source}(?:(?:${JOINT.source})${LETTERS.source})*%?`,
  "giu",
);

/** Spans count code points, where JavaScript's own indexes count UTF-16 units. */
export const slice = (text, span) =>
  /[\ud800-\udbff]/.test(text)
    ? codePoints(text)
        .slice(...span)
        .join("")
    : text.slice(...span);

let spread = ["", []];
const codePoints = (text) => (spread[0] === text ? spread : (spread = [text, [...text]]))[1];

export const bare = (piece) => piece.replace(/^▁(?=.)/, "");
export const idsOf = (tokens) => tokens.map(({ id }) => id);
export const sameTokens = (some, others) => String(idsOf(some)) === String(idsOf(others));

/** A placeholder stands for the same words wherever it is written, so the source says which. */
function revealed(piece, { source_tokens: tokens, text }) {
  if (!PLACEHOLDER.test(piece)) return piece;
  const span = tokens.find((token) => token.text === piece)?.span;
  return span ? slice(text, span) : "[placeholder]";
}

/** A result with the user's words for any placeholder in its texts. Given only ids, the service cannot know them. */
export function withPlaceholdersFilled(result) {
  const parts = (text) => [...text].map((character) => revealed(character, result));
  const filled = (own) => own && { ...own, translation: parts(own.translation).join("") };
  const pieces = parts(result.translation);
  const moved = (span) => span?.map((place) => [...pieces.slice(0, place).join("")].length);
  return {
    ...filled(result),
    target_span: moved(result.target_span),
    target_tokens: result.target_tokens.map((token) => ({ ...token, span: moved(token.span) })),
    alternatives: result.alternatives?.map(filled),
    diagnosis: filled(result.diagnosis),
  };
}

/** The other way: a translation of the user's, with a placeholder for whatever the source has one for. */
export const withPlaceholders = (translation, { source_tokens: tokens, text }) =>
  tokens
    .filter((token) => PLACEHOLDER.test(token.text) && hasText(token))
    .reduce((done, token) => done.replace(slice(text, token.span), token.text), translation);

/** Pieces that have no place in any text, such as those that were not chosen. */
export const spelt = (pieces, sentence) =>
  pieces
    .map((piece) => revealed(piece, sentence))
    .join("")
    .replaceAll("▁", " ")
    .trim() || "▁";

const hasText = ({ span }) => span?.[1] > span?.[0];
const shareSpan = (one, other) => hasText(one) && String(one.span) === String(other?.span);

/** A token is shown as the network knows it, and with the user's text if it only stands in for that. */
const piecesOf = (tokens, text, sentence) =>
  tokens.map((token, index) => {
    const { text: piece, span } = token;
    if (!hasText(token)) return spelt([piece], sentence);
    if (PLACEHOLDER.test(piece) || piece.startsWith("<0x")) return slice(text, span);
    const standsIn = piece === UNKNOWN || shareSpan(token, tokens[index - 1]) || shareSpan(token, tokens[index + 1]);
    return standsIn ? `${slice(text, span)} (${bare(piece)})` : bare(piece);
  });

export const labelsOf = (sentence) => ({
  source: piecesOf(sentence.source_tokens, sentence.text, sentence),
  target: piecesOf(sentence.target_tokens, sentence.translation, sentence),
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

/** Returns a function that gives the word of the user's text that a place lies in, if any. */
function wordFinder(tokens, text) {
  const places = tokens.flatMap(({ span }) => span ?? []);
  const first = Math.min(...places);
  const part = places.length ? slice(text, [first, Math.max(...places)]) : "";
  const words = [];
  for (const match of part.matchAll(WORD)) {
    const start = [...part.slice(0, match.index)].length;
    [...match[0]].forEach((_, offset) => (words[start + offset] = match));
  }
  return (place) => words[place - first];
}

/** Runs of tokens that spell one word each. Punctuation and the end token stand alone. */
export function wordsOf(tokens, text) {
  const [words, wordAt] = [[], wordFinder(tokens, text)];
  tokens.forEach((token, index) => {
    const before = tokens[index - 1];
    const end = words
      .at(-1)
      ?.map((member) => tokens[member])
      .findLast(hasText)?.span[1];
    const word = token.span && wordAt(token.span[0]);
    const joins = (before?.text === "▁" && token.span) || (word && word === wordAt(end - 1));
    if (joins || shareSpan(token, before)) words.at(-1).push(index);
    else words.push([index]);
  });
  return words.map((members) => {
    const own = members.map((index) => tokens[index]);
    const spans = own.filter(hasText).flatMap(({ span }) => span);
    if (!spans.length) return { members, label: bare(own.at(-1).text).replace(PLACEHOLDER, "[placeholder]") };
    // The network may have read “77” for “seventy-seven”. That it could not read a word at all is worth seeing.
    const mark = own.some((token) => token.text === UNKNOWN) ? ` (${UNKNOWN})` : "";
    return { members, label: slice(text, [Math.min(...spans), Math.max(...spans)]) + mark };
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

/** A sentence's translation, with each token shaded by the model's doubt. Those `from` a step on stand out. */
export function shaded({ translation, target_span: [start, end], target_tokens: tokens }, { from = Infinity } = {}) {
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
    parts.push(slice(translation, [done, token.span[0]]), h("span", attributes, slice(translation, token.span)));
    done = token.span[1];
  });
  return [parts, slice(translation, [done, end])];
}

/** A traced sentence's translation. Given another, the tokens from their first difference on stand out. */
export function translationLine(sentence, before) {
  const tokens = sentence.target_tokens;
  const differs = before ? tokens.findIndex((token, index) => token.id !== before.target_tokens[index]?.id) : -1;
  return h("p", { class: "sentence" }, shaded(sentence, { from: differs < 0 ? Infinity : differs }));
}
