// The translation's half of the desk. Its text is built once for each reply, so a selection or a scroll in it lasts.

import { element, fixed, h } from "../core/dom.js";
import { show } from "../core/panels.js";
import { slice } from "../core/tokens.js";
import { sentenceOf } from "../core/traces.js";
import { explainWords } from "./behind.js";
import { openEditor } from "./corrections.js";
import { saveTrace } from "./saving.js";
import { markSentence, pager, remarks, wholeTranslation } from "./sentences.js";

const COPIED_PAUSE = 1500; // milliseconds

let drawn = null;

/** A page that is served over plain HTTP has no clipboard, so there the text is selected for the user to copy. */
async function copy() {
  try {
    await navigator.clipboard.writeText(drawn.reply.translation);
    element("copy").textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(drawn.output);
    element("copy").textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  setTimeout(() => (element("copy").textContent = "Copy"), COPIED_PAUSE);
}

function drawVerdict(sentence, languages) {
  element("verdict").hidden = !sentence;
  if (!sentence) return;
  const { examples, confidence, text, translation, source_span: from, target_span: to } = sentence;
  const origin = examples?.nearest?.origin === "examples" ? "your correction" : "the memory";
  element("confidence").replaceChildren(
    examples?.exact
      ? h("span", { "data-exact": true }, `Exact match, from ${origin}`)
      : h("span", { title: "From 0 to 1. Check the lowest sentences first." }, `Confidence ${fixed(confidence, 2)}`),
  );
  element("copy").onclick = copy;
  element("correct").onclick = () => openEditor(languages, slice(text, from), slice(translation, to));
}

/** Returns the translation's element, and draws all that goes with it. */
export function drawOutput({ reply, place, sentence, request, model, whole: { text } }) {
  if (drawn?.reply !== reply) {
    const sentences = reply.sentences.map((_, each) => sentenceOf(reply, each, text));
    const output = wholeTranslation(reply.translation, sentences);
    drawn = { reply, text, output, showPairs: explainWords(output, sentences, model.languages) };
    element("remarks").replaceChildren(...remarks(sentences));
  }
  markSentence(drawn.output, place);
  drawn.showPairs(place);
  drawVerdict(sentence, model.languages);
  element("save").onclick = () => saveTrace({ request, sentence });
  element("saving").textContent = "";
  element("pager").hidden = reply.sentences.length < 2;
  if (sentence) show(element("pager"), () => pager(place, reply.sentences.length, request.text));
  return drawn.output;
}

/** What is there belongs to another text. */
export function clearOutput() {
  drawn = null;
  element("remarks").replaceChildren();
  for (const id of ["verdict", "behind", "swayed-key", "pager"]) element(id).hidden = true;
}

/** The sentence in which a text first differs from the translated one: the one being edited, or for a new text the first. */
export function sentenceAt(text) {
  if (!drawn) return 0;
  const [before, after] = [[...drawn.text], [...text]];
  const differs = before.findIndex((character, place) => character !== after[place]);
  return Math.max(
    0,
    drawn.reply.sentences.findLastIndex(({ source_span: [start] }) => differs < 0 || start <= differs),
  );
}
