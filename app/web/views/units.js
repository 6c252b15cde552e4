// One trace point over the chosen memory: which words are alike in it, and what its units stand for.

import { typed, wordRow } from "../core/asking.js";
import { button, select } from "../core/controls.js";
import { card, columns, empty, fixed, h, note, percent, stack, sum } from "../core/dom.js";
import { pointsOf } from "../core/models.js";
import { panel } from "../core/panels.js";
import { state, update } from "../core/state.js";
import { slice, wordsOf } from "../core/tokens.js";
import { answer, traceShown } from "../core/traces.js";

const NO_MEMORY =
  "Choose a memory above: its sentences are the corpus. The service reads memories from --memories DIR.";
const AROUND = 60; // characters of a sentence, on each side of its word

/** The service keeps a survey once it is made. So all panels wait for one small question, and share its survey. */
async function ask(route, corpus, question, signal) {
  await answer("units/top-words", { ...corpus, unit: 0, count: 1 }, signal);
  return answer(`units/${route}`, { ...corpus, ...question }, signal);
}

function inSentence({ sentence, span: [start, end] }) {
  const [before, after] = [slice(sentence, [0, start]), slice(sentence, [end])].map((part) => [...part]);
  return [
    (before.length > AROUND ? "…" : "") + before.slice(-AROUND).join(""),
    h("b", { class: "changed" }, slice(sentence, [start, end])),
    after.slice(0, AROUND).join("") + (after.length > AROUND ? "…" : ""),
  ];
}

const occurrences = (found) =>
  h(
    "table",
    { class: "ruled occurrences" },
    found.map((each) =>
      h("tr", null, h("td", { class: "number" }, fixed(each.value, 2)), h("td", null, inSentence(each))),
    ),
  );

const unitButtons = (title, found, describe) =>
  h(
    "div",
    { class: "numbers", role: "group", "aria-label": title },
    found.map((each) =>
      button([`${each.unit} `, h("small", null, describe(each))], () => update({ probed: each.unit }), {
        "aria-pressed": String(each.unit === state.probed),
        "data-key": `${title} ${each.unit}`,
      }),
    ),
  );

async function neighbours(context, corpus, tokens, { label, members }, signal) {
  const { tensors } = await traceShown(context, { points: [corpus.point] }, signal);
  const rows = tensors[corpus.point].slice(-tokens.length); // a task prefix comes first
  const mean = rows[0].map((_, unit) => sum(members.map((member) => rows[member][unit])) / members.length);
  const found = await ask("nearest", corpus, { state: mean, distinct: true }, signal);
  return card(
    `The states nearest to that of “${label}”`,
    note("By cosine, with each word once. Of a large memory, the corpus is a sample."),
    occurrences(found.nearest),
    note("The units in which it stands out most, in standard deviations:"),
    unitButtons("Unusual units", found.units, ({ deviations }) => fixed(deviations, 1)),
  );
}

async function topWords(corpus, signal) {
  const found = await ask("top-words", corpus, { unit: state.probed, count: 6 }, signal);
  return card(
    `What excites unit ${found.unit}`,
    h("span", { class: "eyebrow" }, "Highest"),
    occurrences(found.highest),
    h("span", { class: "eyebrow" }, "Lowest"),
    occurrences(found.lowest),
  );
}

async function telling(corpus, signal) {
  const [first, second] = [state.first, state.second].map((words) => words.split(/[\s,]+/).filter(Boolean));
  const found = await ask("telling", corpus, { first, second }, signal);
  return stack(
    note(`They stand ${found.counts.join(" and ")} times in the corpus. Each unit, and how often it tells them apart:`),
    unitButtons("Telling units", found.units, ({ accuracy }) => percent(accuracy)),
  );
}

async function survey(context, signal) {
  const { sentence, model, request } = context;
  const points = (await pointsOf(model, signal)).filter(({ axes }) => String(axes.slice(1)) === "unit");
  const names = points.map(({ name }) => name);
  const point = points[names.indexOf(state.point)] ?? points[names.indexOf("encoder.annotations")];
  const [tokens, text] =
    point.axes[0] === "step" ? [sentence.target_tokens, sentence.translation] : [sentence.source_tokens, sentence.text];
  const words = wordsOf(tokens, text).filter(({ members }) => tokens[members[0]].span);
  const word = words[state.position] ?? words[0];
  const corpus = { model: model.name, memory: request.memory, point: point.name };
  return stack(
    h(
      "div",
      { class: "card row" },
      select("Point", names, points.indexOf(point), (place) => update({ point: names[place], probed: -1 })),
      wordRow(
        "Word",
        words.map(({ label }) => label),
        words.indexOf(word),
        (position) => update({ position }),
      ),
    ),
    card(
      "Units that tell two sets of words apart",
      typed({ first: "These words", second: "From these" }, "Find units"),
      state.first && state.second && panel((own) => telling(corpus, own)),
    ),
    columns(
      word && panel((own) => neighbours(context, corpus, tokens, word, own)),
      state.probed < 0 ? empty("Pick a unit, to see the words that excite it.") : panel((own) => topWords(corpus, own)),
    ),
  );
}

export const units = (context) =>
  context.request.memory ? panel((signal) => survey(context, signal)) : empty(NO_MEMORY);
