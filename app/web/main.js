import { get, post, useKey } from "./core/api.js";
import { button, show } from "./core/controls.js";
import { correctionsFor, examplesOf } from "./core/corrections.js";
import { element, empty, fixed, h, note, stack } from "./core/dom.js";
import { SAMPLES } from "./core/samples.js";
import { NEW_SENTENCE, follow, link, state, update } from "./core/state.js";
import { shaded, slice } from "./core/tokens.js";
import { explainWords } from "./views/behind.js";
import { compareView } from "./views/compare.js";
import { listCorrections, openEditor } from "./views/corrections.js";
import { takeFiles } from "./views/files.js";
import { stepView } from "./views/step.js";
import { trainingView } from "./views/training.js";
import { translateView } from "./views/translate.js";
import { whatIfView } from "./views/whatif.js";

// Views that redo arithmetic, edit values or measure small differences ask for float32.
const VIEWS = {
  translate: { label: "Translate", draw: translateView },
  step: { label: "Step through", draw: stepView, precision: "float32" },
  whatif: { label: "What if", draw: whatIfView, precision: "float32" },
  compare: { label: "With and without", draw: compareView, precision: "float32" },
  training: { label: "Training", draw: trainingView, needsNoSentence: true },
};
const TYPING_PAUSE = 120; // milliseconds

const languageNames = new Intl.DisplayNames("en", { type: "language" });
let catalogue = null;

const textFor = (model) => state.text ?? SAMPLES[model?.languages[0]] ?? "";
const viewOf = ({ view }) => (Object.hasOwn(VIEWS, view) ? VIEWS[view] : VIEWS.translate);

function modelOf(chosen, { models, broken, default: standard }) {
  const name = chosen.model || standard;
  const model = models.find((each) => each.name === name);
  if (!model) throw new Error(broken[name] ?? `There is no model “${name}” here. Choose another.`);
  return model;
}

const optionsOf = (chosen, model) => ({
  model: model.name,
  beam: chosen.beam,
  precision: viewOf(chosen).precision,
  memory: chosen.memory || undefined,
  examples: examplesOf(correctionsFor(model.languages)),
});

function drawControls(view, model) {
  document.documentElement.dataset.theme = state.theme;
  if (!element("views").children.length)
    element("views").append(...Object.values(VIEWS).map(({ label }) => h("a", null, label)));
  Object.entries(VIEWS).forEach(([name, each], place) => {
    const tab = element("views").children[place];
    tab.href = link({ view: name });
    tab.onclick = () => tab.setAttribute("href", link({ view: name }));
    tab.ariaCurrent = each === view ? "page" : null;
  });
  const isKnown = model || state.text !== null;
  if (isKnown && typing === null && element("text").value !== textFor(model)) element("text").value = textFor(model);
  element("beam").value = state.beam;
  if (!model) return;
  element("model").value = model.name;
  element("memory").value = state.memory;
  element("memory").parentElement.hidden = !catalogue.memories.length && !state.memory;
  listCorrections(model.languages);
  ["source", "target"].forEach(
    (side, place) => (element(`${side}-language`).textContent = languageNames.of(model.languages[place])),
  );
  [element("text").lang, element("output").lang] = model.languages;
}

function wholeTranslation({ translation, sentences }, chosen) {
  const characters = [...translation];
  const parts = sentences.map((sentence, place) => [
    characters.slice(sentences[place - 1]?.target_span[1] ?? 0, sentence.target_span[0]).join(""),
    h(
      "span",
      {
        "data-exact": sentence.examples?.exact,
        "data-confidence": sentences.length > 1 && (sentence.examples?.exact ? "exact" : fixed(sentence.confidence, 2)),
        ...(place === chosen
          ? { class: "current" }
          : { class: "elsewhere", onclick: () => update({ ...NEW_SENTENCE, sentence: place }) }),
      },
      shaded(characters, sentence.target_span, sentence.target_tokens),
    ),
  ]);
  return h("p", { class: "sentence" }, parts, characters.slice(sentences.at(-1)?.target_span[1] ?? 0).join(""));
}

const remarks = (sentences) =>
  sentences.flatMap(({ repairs, truncated }, place) => {
    const all = truncated ? [...repairs, "the length limit cut this translation"] : repairs;
    const where = sentences.length > 1 ? ` in sentence ${place + 1}` : "";
    return all.length ? [h("li", null, `Repairs and doubts${where}: ${all.join("; ")}.`)] : [];
  });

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
  element("correct").onclick = () => openEditor(languages, slice(text, from), slice(translation, to));
}

function pager(chosen, count, text) {
  const turn = (label, place) =>
    button(label, () => update({ ...NEW_SENTENCE, sentence: place }), { disabled: place < 0 || place >= count });
  return h(
    "div",
    { class: "row" },
    turn("Previous sentence", chosen - 1),
    turn("Next sentence", chosen + 1),
    note(`${chosen + 1} of ${count}: ${text}`),
  );
}

async function drawView(view, signal) {
  if (!catalogue) {
    catalogue = { ...(await get("models", signal)), ...(await get("memories", signal)) };
    const memories = catalogue.memories.map(({ name }) => h("option", { value: name }, name));
    element("memory").replaceChildren(h("option", { value: "" }, "none"), ...memories);
    element("model").replaceChildren(...catalogue.models.map(({ name }) => h("option", null, name)));
  }
  const model = modelOf(state, catalogue);
  drawControls(view, model);

  const text = textFor(model);
  const options = optionsOf(state, model);
  const include =
    view !== VIEWS.translate ? ["tokens"] : state.weights === "alignment" ? ["attention", "alignment"] : ["attention"];
  const reply = await post("translate", { text, include, ...options }, signal);
  model.revision = reply.revision; // it may have been trained again since the catalogue was read
  const chosen = Math.min(state.sentence, reply.sentences.length - 1);
  const output = wholeTranslation(reply, chosen);
  explainWords(output, reply, chosen, model.languages);
  show(element("output"), () => output);
  element("remarks").replaceChildren(...remarks(reply.sentences));

  const sentence = reply.sentences[chosen] && { ...reply.sentences[chosen], text, translation: reply.translation };
  drawVerdict(sentence, model.languages);
  if (!sentence && !view.needsNoSentence) return empty("Type a sentence above, to see how it is translated.");
  const request = { text: sentence ? slice(text, sentence.source_span) : "", ...options };
  const content = await view.draw({ request, sentence, model, models: catalogue.models, output, signal });
  return stack(
    reply.sentences.length > 1 && !view.needsNoSentence && pager(chosen, reply.sentences.length, request.text),
    content,
  );
}

function draw() {
  const view = viewOf(state);
  drawControls(view);
  const stale = [...element("output").children, ...element("remarks").children];
  show(element("view"), (signal) =>
    drawView(view, signal).catch((error) => {
      if (!signal.aborted) {
        stale.forEach((each) => each.remove()); // they belong to another text
        if (!element("output").children.length)
          for (const id of ["verdict", "behind", "swayed-key"]) element(id).hidden = true;
      }
      throw error;
    }),
  );
}

let typing = null;
element("text").addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  typing = setTimeout(() => {
    typing = null;
    update({ ...NEW_SENTENCE, text: target.value.toWellFormed() });
  }, TYPING_PAUSE);
});
element("model").addEventListener("change", ({ target }) =>
  update({ ...NEW_SENTENCE, model: target.value, other: "", third: "", snapshot: -1 }),
);
element("memory").addEventListener("change", ({ target }) => update({ ...NEW_SENTENCE, memory: target.value }));
element("beam").addEventListener("change", ({ target }) => update({ ...NEW_SENTENCE, beam: Number(target.value) }));
element("theme").addEventListener("click", () => {
  const isDark = state.theme ? state.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  update({ theme: isDark ? "light" : "dark" });
});
element("key").addEventListener("submit", (event) => {
  event.preventDefault();
  useKey(event.target.elements.key.value.trim());
  event.target.hidden = true;
  draw();
});
takeFiles(() => {
  const chosen = { ...state }; // a file that waits its turn keeps the choices that it came with
  return async (signal) => optionsOf(chosen, modelOf(chosen, catalogue ?? (await get("models", signal))));
});
addEventListener("storage", draw); // another tab changed the corrections
addEventListener("keyneeded", () => (element("key").hidden = false));

let [drawnWidth, resizing] = [innerWidth, null];
addEventListener("resize", () => {
  if (innerWidth === drawnWidth) return; // a phone's keyboard changes only the height
  drawnWidth = innerWidth;
  clearTimeout(resizing);
  resizing = setTimeout(draw, 200);
});

follow(draw);
draw();
