// The pairs behind each word of the translation at the top.

import { roving, track } from "../core/controls.js";
import { element, h, note, percent, sum } from "../core/dom.js";
import { spelt, wordsOf } from "../core/tokens.js";
import { pairText } from "./corrections.js";

const ORIGINS = { memory: "memory", examples: "your correction" };

/** The first token of a word that a pair changed. A beam also leaves the network's best token, but with no support. */
const turningPoint = ({ examples: { exact, tokens }, target_tokens: written }, { members }) =>
  members.find((i) => tokens[i].alone_id !== written[i].id && (exact || tokens[i].support.length > 0));

function alone(sentence, word) {
  const { examples, target_tokens: written } = sentence;
  const turn = word.members.find((i) => examples.tokens[i].alone_id !== written[i].id);
  if (turn === undefined) return "The network alone would have written the same here.";
  if (examples.tokens[turn].alone === "</s>") return "The network alone would have ended the sentence here.";
  const pieces = [...written.slice(word.members[0], turn).map(({ text }) => text), examples.tokens[turn].alone];
  return `The network alone would have written “${spelt(pieces, sentence)}” here.`;
}

/** Each pair with its share of the word's probability, as a mean over the word's pieces. */
function sharesOf({ pairs, tokens }, { members }) {
  const support = members.flatMap((i) => tokens[i].support);
  return pairs
    .map((pair, place) => [pair, sum(support.filter((each) => each.pair === place).map(({ share }) => share))])
    .filter(([, total]) => total > 0)
    .map(([pair, total]) => [pair, total / members.length])
    .sort((a, b) => b[1] - a[1]);
}

function describe(sentence, word, languages) {
  const { exact, nearest } = sentence.examples;
  // An exact match is copied, so no share of a probability decided it.
  const shares = exact ? [[nearest]] : sharesOf(sentence.examples, word);
  const row = ([pair, share]) =>
    h(
      "li",
      { "data-value": share },
      pairText(pair, languages),
      h("span", { class: "share note" }, ORIGINS[pair.origin], !exact && [track(share), percent(share)]),
    );
  const title = exact ? "is copied from this pair" : shares.length ? "leaned on" : "leaned on no pair";
  element("behind").replaceChildren(
    h(
      "div",
      { class: "row" },
      h("h3", null, `“${word.label}” ${title}`),
      note(alone(sentence, word)),
      !exact && shares.length > 0 && note("Each bar is the share of the word's probability that came from that pair."),
    ),
    h("ul", { class: "pairs" }, shares.map(row)),
  );
}

/** Gather the spans of a word's tokens into one element. */
function wrap(line, { members }, attributes) {
  const spans = members.map((i) => line.querySelector(`.shaded[data-token="${i}"]`)).filter(Boolean);
  if (!spans.some((span) => span.textContent)) return null;
  const [range, whole] = [new Range(), h("span", { "data-token": members[0], ...attributes })];
  range.setStartBefore(spans[0]);
  range.setEndAfter(spans.at(-1));
  range.surroundContents(whole);
  return whole;
}

/**
 * Make each word of `output` one to point at. Returns a function that turns to a sentence, by its place,
 * and begins with the first word that a pair changed in it.
 */
export function explainWords(output, sentences, languages) {
  const isShaped = sentences.some(({ examples }) => examples?.pairs.length);
  const points = new Map();
  const lines = [...output.children];

  function point(target) {
    const word = target?.closest(".pick");
    if (!word || word.classList.contains("pointed")) return;
    output.querySelector(".pointed")?.classList.remove("pointed");
    word.classList.add("pointed");
    points.get(word)();
  }

  function turnTo(place) {
    element("behind").hidden = element("swayed-key").hidden = !isShaped;
    if (!isShaped || lines[place].querySelector(".pointed")) return;
    output.querySelector(".pointed")?.classList.remove("pointed");
    element("behind").replaceChildren(
      note("No pair shaped this sentence. Point at a word to see the pairs behind it."),
    );
    if (sentences[place].examples.pairs.length)
      point(lines[place].querySelector(".swayed") ?? lines[place].querySelector(".pick"));
  }

  if (!isShaped) return turnTo;
  sentences.forEach((sentence, place) =>
    wordsOf(sentence.target_tokens, sentence.translation).forEach((word, index) => {
      const whole = wrap(lines[place], word, {
        class: turningPoint(sentence, word) === undefined ? "pick" : "pick swayed",
        role: "button",
        "aria-controls": "behind",
        "data-key": `word-${place}-${index}`,
      });
      if (whole) points.set(whole, () => describe(sentence, word, languages));
    }),
  );
  for (const type of ["pointerover", "focusin"]) output.addEventListener(type, ({ target }) => point(target));
  roving(output);
  return turnTo;
}
