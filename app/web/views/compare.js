import { button, select } from "../core/controls.js";
import { card, columns, empty, h, note, range, room, stack } from "../core/dom.js";
import { detailOf, whyMissing } from "../core/models.js";
import { panel } from "../core/panels.js";
import { NEW_SENTENCE, state, update } from "../core/state.js";
import { translationLine } from "../core/tokens.js";
import { answer, influenceOf, sentenceOf } from "../core/traces.js";
import { lineChart } from "../figures/chart.js";
import { influenceMap } from "./influence.js";
import { byLength } from "./lengths.js";

const COUNTERPARTS = {
  rnnsearch: "rnnencdec",
  rnnencdec: "rnnsearch",
  "tutorial-attention": "tutorial-plain",
  "tutorial-plain": "tutorial-attention",
};

const NOBODY = "-";
const ACTS = ["without attention", "with attention", "with nothing but attention"];

const actOf = ({ attention, family }) => (family === "transformer" ? 2 : Number(attention));
const twinOf = (name, among) =>
  [`${name}-fixed`, name.replace(/-fixed$/, ""), COUNTERPARTS[name]].find((each) => among.includes(each));

/** Those that fail leave a gap. They say why in their own panels. */
const each = async (promises) => (await Promise.allSettled(promises)).map(({ value }) => value);

/** What a model makes of the chosen sentence. The chosen model's is the translation that is shown. */
async function translationBy(name, context, signal) {
  const { request, sentence, model, models } = context;
  if (name === model.name) return sentence;
  if (!models.some((other) => other.name === name)) throw new Error(whyMissing(name, context));
  const { text, beam, bare, precision } = request;
  const ask = (fields) =>
    answer("translate", { text, model: name, beam, precision, include: ["tokens"], ...fields }, signal);
  const served = await ask({ bare });
  // What it would split, it is made to read whole, as the chosen model did.
  const reply = served.sentences.length === 1 ? served : await ask({ bare: true });
  if (!reply.sentences.length) throw new Error(`This text has no words for ${name} to read.`);
  return sentenceOf(reply, 0, text);
}

async function influenceIn(name, context, signal) {
  const sentence = await translationBy(name, context, signal);
  return influenceOf({ request: { ...context.request, model: name }, sentence }, signal);
}

async function influenceByStep(names, context, signal) {
  const asked = names.map((name) => influenceIn(name, context, signal));
  await Promise.any(asked).catch(({ errors }) => Promise.reject(errors[0]));
  const series = (await each(asked)).flatMap((own, look) =>
    own ? { name: names[look], look, values: own.source_influence } : [],
  );
  const labels = range(Math.max(...series.map(({ values }) => values.length))).map(String);
  const about = "How far each prediction moves, in nats, when the whole source is blanked.";
  return lineChart({ title: "Influence by step", about, axis: "step", labels, series, width: room(2) });
}

/** All the maps share one scale. */
async function influenceMapOf(name, names, context, signal) {
  const own = await influenceIn(name, context, signal);
  const all = await each(names.map((other) => influenceIn(other, context, signal)));
  const high = Math.max(1e-6, ...all.flatMap((other) => other?.influence.flat() ?? []));
  return influenceMap(own, `Influence in ${name}`, { high, width: room(names.length) });
}

/** A sentence that was split to fit the model ends with no full stop, and is not the last. */
function splitNote({ reply, place, whole, model }) {
  const ends = ({ source_tokens: tokens }) =>
    /[.!?]["')»”]*$/.test(
      tokens
        .slice(0, -1)
        .map(({ text }) => text)
        .join(""),
    );
  const isCut = (index) => reply.sentences[index] && reply.sentences[index + 1] && !ends(reply.sentences[index]);
  return (
    !whole.text.trim().includes("\n") &&
    (isCut(place - 1) || isCut(place)) &&
    h(
      "div",
      { class: "row" },
      note(`This is only a part of the sentence: it was split to suit ${model.name}, which hides what length costs.`),
      button("Read the text as one sentence", () => update({ ...NEW_SENTENCE, bare: 1, sentence: 0 })),
    )
  );
}

export function compareView(context) {
  const { sentence, model, models, broken } = context;
  const named = (name) => models.find((other) => other.name === name);
  const sound = models
    .filter((other) => other !== model && String(other.languages) === String(model.languages))
    .map(({ name }) => name);
  // One that is wanted stays in its place even if it is broken or gone, and says so there.
  const twin = twinOf(model.name, [...sound, ...Object.keys(broken).filter((name) => name !== model.name)]);
  const other = [state.other, twin, sound[0]].find((name) => name && name !== model.name);
  if (!other)
    return empty(
      "No other served model translates these languages. Import one, or train one with vitrail train --twin.",
    );
  const others = [...new Set([...sound, other])];
  const rest = sound.filter((name) => name !== other);
  // Beside a network that is all attention, the other's twin completes the story, which is then told in order.
  const third = [state.third, actOf(model) === 2 && state.third !== NOBODY && twinOf(other, rest)].find((name) =>
    rest.includes(name),
  );
  const rank = (name) => (named(name) ? actOf(named(name)) : ACTS.length);
  const names = third ? [model.name, other, third].sort((a, b) => rank(a) - rank(b)) : [model.name, other];

  return stack(
    h(
      "div",
      { class: "row" },
      select(`Compare ${model.name} with`, others, others.indexOf(other), (place) => update({ other: others[place] })),
      rest.length > 0 &&
        select("and with", ["no other", ...rest], rest.indexOf(third) + 1, (place) =>
          update({ third: rest[place - 1] ?? NOBODY }),
        ),
      !state.other &&
        !twin &&
        actOf(model) < 2 &&
        note(`${model.name} has no twin here, so these differ in more than attention.`),
    ),
    splitNote(context),
    sentence.examples &&
      note(
        `Only ${model.name}'s translation follows the memory and corrections. Influence is that of the networks alone.`,
      ),
    columns(
      names.map((name) =>
        panel(async (signal) => {
          const own = await translationBy(name, context, signal);
          return card(`${name}, ${ACTS[rank(name)]}`, translationLine(own));
        }),
      ),
    ),
    columns(
      panel((signal) => influenceByStep(names, context, signal)),
      panel(async (signal) =>
        byLength(await Promise.all(names.map((name) => named(name) && detailOf(named(name), signal))), models),
      ),
    ),
    columns(names.filter(named).map((name) => panel((signal) => influenceMapOf(name, names, context, signal)))),
  );
}
