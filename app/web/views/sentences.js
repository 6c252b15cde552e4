// A translation as sentences to choose from, on the page and in a saved trace.

import { stepButton } from "../core/controls.js";
import { element, fixed, h, note } from "../core/dom.js";
import { NEW_SENTENCE, state, update } from "../core/state.js";
import { shaded, slice } from "../core/tokens.js";

const languageNames = new Intl.DisplayNames("en", { type: "language" });

const turnTo = (place) => place === state.sentence || update({ ...NEW_SENTENCE, sentence: place });

export function wholeTranslation(translation, sentences) {
  const parts = sentences.map((sentence, place) => [
    slice(translation, [sentences[place - 1]?.target_span[1] ?? 0, sentence.target_span[0]]),
    h(
      "span",
      {
        "data-exact": sentence.examples?.exact,
        "data-confidence": sentences.length > 1 && (sentence.examples?.exact ? "exact" : fixed(sentence.confidence, 2)),
        onclick: () => getSelection().isCollapsed && turnTo(place), // the end of a selection is a click too
      },
      shaded(sentence),
    ),
  ]);
  return h("p", { class: "sentence" }, parts, slice(translation, [sentences.at(-1)?.target_span[1] ?? 0]));
}

/** Grey all sentences but one, and bring that one into the view of its box if it was not the chosen one already. */
export function markSentence(whole, chosen) {
  const line = whole.children[chosen];
  const isNew = line?.className !== "current";
  [...whole.children].forEach((each) => (each.className = each === line ? "current" : "elsewhere"));
  if (!line || !isNew || whole.children.length < 2) return;
  requestAnimationFrame(() => {
    const box = whole.parentElement ?? whole;
    const [own, frame] = [line, box].map((each) => each.getBoundingClientRect());
    if (own.top < frame.top || own.bottom > frame.bottom) box.scrollBy(0, own.top - frame.top);
  });
}

export const remarks = (sentences) =>
  sentences.flatMap(({ repairs, truncated }, place) => {
    const all = truncated ? [...repairs, "the length limit cut this translation"] : repairs;
    const where = sentences.length > 1 ? ` in sentence ${place + 1}` : "";
    return all.length ? [h("li", null, `Repairs and doubts${where}: ${all.join("; ")}.`)] : [];
  });

export function nameLanguages(languages) {
  ["source", "target"].forEach(
    (side, place) => (element(`${side}-language`).textContent = languageNames.of(languages[place])),
  );
  [element("text").lang, element("output").lang] = languages;
}

export const pager = (chosen, count, text) =>
  h(
    "div",
    { class: "row" },
    stepButton("Previous sentence", chosen > 0, () => turnTo(chosen - 1)),
    stepButton("Next sentence", chosen < count - 1, () => turnTo(chosen + 1)),
    note(`${chosen + 1} of ${count}: ${text}`),
  );
