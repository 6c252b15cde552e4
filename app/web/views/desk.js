// The source's half of the desk: the text, and the choices that its translation depends on.

import { beamOf, isSmall, modelNameOf } from "../core/choices.js";
import { button } from "../core/controls.js";
import { element, h, note } from "../core/dom.js";
import { show } from "../core/panels.js";
import { NEW_SENTENCE, NEW_TRANSLATION, state, update } from "../core/state.js";
import { listCorrections } from "./corrections.js";
import { nameLanguages } from "./sentences.js";

const TYPING_PAUSE = 120; // milliseconds
const BEAMS = [1, 2, 3, 4, 5, 8];

let typing = null;

/** The chosen value is always on offer, so that choosing any other is a change. An open menu is left as it is if it can be. */
function offer(id, labels, chosen) {
  const options = [...new Map([...labels, [chosen, new Map(labels).get(chosen) ?? `${chosen} (missing)`]])];
  const menu = element(id);
  if (String([...menu.options].map(({ value, text }) => [value, text])) !== String(options))
    menu.replaceChildren(...options.map(([value, label]) => h("option", { value }, label)));
  menu.value = chosen;
}

export function drawChoices(catalogue) {
  const named = ({ name }) => [name, name];
  const broken = Object.keys(catalogue.broken).map((name) => [name, `${name} (broken)`]);
  const beams = [...new Set([...BEAMS, beamOf(state)])].sort((a, b) => a - b);
  offer("model", [...catalogue.models.map(named), ...broken], modelNameOf(state, catalogue));
  offer("memory", [["", "none"], ...catalogue.memories.map(named)], state.memory);
  offer(
    "beam",
    beams.map((beam) => [beam, beam]),
    beamOf(state),
  );
  element("memory").parentElement.hidden = !catalogue.memories.length && !state.memory;
  element("bare").checked = state.bare > 0;
}

function samples({ name, samples: texts, vocabulary, longest_source: longest }, shown) {
  const choose = (sample) => update({ ...NEW_SENTENCE, sample, sentence: 0 });
  return h(
    "div",
    { class: "samples" },
    note(
      `${name} knows only ${vocabulary.toLocaleString("en")} tokens, and reads at most ${longest} at a time. Try these:`,
    ),
    h(
      "div",
      null,
      texts.map((text, place) =>
        button(text, () => choose(place), { "aria-pressed": String(text === shown), title: text }),
      ),
    ),
  );
}

export function drawSource(model, text) {
  if (typing === null && element("text").value !== text) element("text").value = text;
  element("samples").hidden = !isSmall(model);
  if (isSmall(model)) show(element("samples"), () => samples(model, text));
  listCorrections(model.languages);
  nameLanguages(model.languages);
}

/** `sentenceAt(text)` is the place of the sentence in which a new text first differs from the translated one. */
export function takeChoices(sentenceAt) {
  element("text").value = state.text ?? ""; // even if nothing answers
  element("text").addEventListener("input", ({ target }) => {
    clearTimeout(typing);
    typing = setTimeout(() => {
      typing = null;
      const text = target.value.toWellFormed();
      update({ ...NEW_SENTENCE, text, sample: -1, sentence: sentenceAt(text) });
    }, TYPING_PAUSE);
  });
  const choices = {
    model: ({ value }) => ({ model: value, other: "", third: "", epoch: -1, sample: -1 }),
    memory: ({ value }) => ({ memory: value }),
    beam: ({ value }) => ({ beam: Number(value) }),
    bare: ({ checked }) => ({ bare: Number(checked), sentence: 0 }),
  };
  for (const [id, changesOf] of Object.entries(choices))
    element(id).addEventListener("change", ({ target }) => update({ ...NEW_TRANSLATION, ...changesOf(target) }));
}
