import { modelOf, optionsOf, textOf } from "./core/choices.js";
import { element, empty, h } from "./core/dom.js";
import { catalogue } from "./core/models.js";
import { show } from "./core/panels.js";
import { follow, followLink, link, state } from "./core/state.js";
import { keepTheme } from "./core/theme.js";
import { slice } from "./core/tokens.js";
import { sentenceOf, translation } from "./core/traces.js";
import { watchModels } from "./core/watching.js";
import { compareView } from "./views/compare.js";
import { drawChoices, drawSource, takeChoices } from "./views/desk.js";
import { takeFiles } from "./views/files.js";
import { takeKey } from "./views/key.js";
import { clearOutput, drawOutput, sentenceAt } from "./views/output.js";
import { stepView } from "./views/step.js";
import { trainingView } from "./views/training.js";
import { translateView } from "./views/translate.js";
import { whatIfView } from "./views/whatif.js";
import { whyView } from "./views/why.js";

// `draw` gets { request, sentence, model, models, broken, whole, signal }: see `explained`.
// Views that redo arithmetic, edit values or measure small differences trace the shown tokens in float32.
const VIEWS = {
  translate: { label: "Translate", draw: translateView },
  step: { label: "Step through", draw: stepView, precision: "float32" },
  whatif: { label: "What if", draw: whatIfView, precision: "float32" },
  why: { label: "Why this word", draw: whyView, precision: "float32" },
  compare: { label: "With and without", draw: compareView, precision: "float32" },
  training: { label: "Training", draw: trainingView, needsNoSentence: true },
};

const NO_TEXT = "Type a sentence above, to see how it is translated.";
const NO_WORDS = "The network read none of this. Numbers, code and text in the target language are copied as they are.";

const viewOf = ({ view }) => (Object.hasOwn(VIEWS, view) ? VIEWS[view] : VIEWS.translate);

function drawTabs() {
  if (!element("views").children.length)
    element("views").append(...Object.values(VIEWS).map(({ label }) => h("a", null, label)));
  Object.entries(VIEWS).forEach(([name, view], place) => {
    const tab = element("views").children[place];
    // Training's own model needs its own sentence. The user's text waits in the link meanwhile.
    const href = () => link({ view: name, ...(!state.model && { sample: name === "training" ? 0 : -1 }) });
    tab.href = href();
    tab.onclick = () => tab.setAttribute("href", href());
    tab.ariaCurrent = view === viewOf(state) ? "page" : null;
  });
}

/** The chosen model, and the request for the whole text. */
async function chosen(signal) {
  const served = await catalogue(signal);
  const model = modelOf(state, served);
  const whole = { text: textOf(state, model), ...optionsOf(state, model), bare: state.bare > 0 };
  return { model, models: served.models, broken: served.broken, whole };
}

/** With the chosen `sentence` of the translation, if it has any, and the `request` for that sentence alone. */
async function explained(signal) {
  const context = await chosen(signal);
  const { whole } = context;
  const reply = await translation(whole, signal);
  const place = Math.min(state.sentence, reply.sentences.length - 1);
  if (place < 0) return { ...context, reply };
  const sentence = sentenceOf(reply, place, whole.text);
  const request = { ...whole, text: slice(whole.text, sentence.source_span), precision: viewOf(state).precision };
  return { ...context, reply, place, sentence, request };
}

async function drawDesk(signal) {
  try {
    drawChoices(await catalogue(signal));
    const { model, whole } = await chosen(signal);
    drawSource(model, whole.text);
    const context = await explained(signal);
    if (context.reply.revision !== model.revision) dispatchEvent(new Event("modelschanged"));
    return drawOutput(context);
  } catch (error) {
    if (!signal.aborted) clearOutput();
    throw error;
  }
}

async function drawView(signal) {
  const view = viewOf(state);
  // What went wrong with the translation is told once, in its place.
  const context = await (view.needsNoSentence ? chosen : explained)(signal).catch(() => null);
  if (!context) return empty("There is no translation to explain.");
  if (view.needsNoSentence) return view.draw({ ...context, explained, signal });
  if (!context.sentence) return empty(context.whole.text.trim() ? NO_WORDS : NO_TEXT);
  return view.draw({ ...context, signal });
}

function draw() {
  drawTabs();
  show(element("output"), drawDesk, draw);
  show(element("view"), drawView);
}

followLink();
keepTheme(element("theme"));
takeKey(draw);
takeChoices(sentenceAt);
takeFiles(() => {
  const choices = { ...state }; // a file that waits its turn keeps the choices that it came with
  return async (signal) => optionsOf(choices, modelOf(choices, await catalogue(signal)));
});
addEventListener("storage", draw); // another tab changed the corrections
watchModels(draw);
follow(draw);
draw();
