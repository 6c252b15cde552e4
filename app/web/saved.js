// What main.js is to the page, this is to a trace that was saved as one file.

import { answerWith } from "./core/api.js";
import { toggle } from "./core/controls.js";
import { element, empty } from "./core/dom.js";
import { layersOf } from "./core/heads.js";
import { show } from "./core/panels.js";
import { answersOf, savedTrace } from "./core/saved.js";
import { follow, remember, state } from "./core/state.js";
import { switchTheme } from "./core/theme.js";
import { slice } from "./core/tokens.js";
import { sentenceOf } from "./core/traces.js";
import { markSentence, nameLanguages, pager, remarks, wholeTranslation } from "./views/sentences.js";
import { stepView } from "./views/step.js";
import { translateView } from "./views/translate.js";

const TABS = { translate: "Links and heat map", step: "Step through" };

/** The kinds of weights that a sentence was saved with. */
function offersOf({ alignment, tensors }, points) {
  const heads = ["cross", "encoder", "decoder"].flatMap((kind) => layersOf(points, kind));
  return ["attention", alignment && "alignment", heads.every(({ name }) => name in tensors) && "heads"];
}

function open(saved) {
  const { text, translation, model, points, precision } = saved;
  const sentences = saved.sentences.map((_, place) => sentenceOf(saved, place, text));
  const output = wholeTranslation(translation, sentences);

  function draw() {
    const place = state.sentence;
    const sentence = sentences[place];
    const request = { model: model.name, place };
    const context = { sentence, place, model, request, whole: request, offers: offersOf(sentence, points) };
    markSentence(output, place);
    show(element("views"), () => toggle("view", TABS));
    show(element("pager"), () => pager(place, sentences.length, slice(text, sentence.source_span)));
    show(element("view"), (signal) => {
      if (state.view === "step") return stepView({ ...context, signal });
      return model.attention && !sentence.attention ? empty("This trace holds no attention.") : translateView(context);
    });
  }

  document.title = `${slice(text, [0, 60])} · Vitrail`;
  nameLanguages(model.languages);
  element("origin").textContent = `${model.name}, in ${precision}`;
  element("text").textContent = text;
  element("output").append(output);
  element("remarks").append(...remarks(sentences));
  element("left-out").hidden = !saved.left_out.length;
  element("left-out").append(saved.left_out.join(", "));
  element("pager").hidden = sentences.length < 2;
  answerWith(answersOf(saved));
  remember({ view: model.attention ? "translate" : "step" });
  follow(draw);
  draw();
}

element("theme").addEventListener("click", switchTheme);
show(element("view"), async () => open(await savedTrace()));
