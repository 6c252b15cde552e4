import { trace, untouched } from "../core/api.js";
import { button, toggle } from "../core/controls.js";
import { card, columns, empty, fixed, h, note, percent, stack } from "../core/dom.js";
import { state, update } from "../core/state.js";
import { bare, labelsOf, slice, translationLine } from "../core/tokens.js";
import { beamTree } from "../figures/tree.js";
import { beforeAndAfter, edit } from "./edit.js";
import { attentionMap, influenceMap, influenceOf } from "./influence.js";

const SURPRISING = 0.1; // a probability
const TREE_BEAM = 4;

const COPIED =
  "This sentence is an exact match, which is copied from its pair. An experiment cannot copy: it leans on the most similar pairs, as for a new sentence. So its numbers differ from those of the other views, and its words may too.";

const failure = (error) => h("p", { class: "error", role: "alert" }, error.message);

async function choose({ request, sentence, signal }) {
  const prefix = state.prefix.split(",").filter(Boolean).map(Number);
  // A fresh search need not find what was copied from a pair, so the tokens that were shown are forced.
  const shown = sentence.examples?.pairs.length && sentence.target_tokens.map((token) => token.id);
  const [before, changed] = await Promise.all([
    shown ? trace({ ...request, prefix_ids: shown }, signal) : untouched(request, signal),
    prefix.length > 0 && trace({ ...request, prefix_ids: prefix }, signal),
  ]);
  const after = changed || before;
  const ids = after.target_tokens.map((token) => token.id);
  const steps = after.target_tokens.map((token, step) =>
    h(
      "div",
      { role: "group", "aria-label": `Step ${step}` },
      (token.top.some(({ id }) => id === token.id) ? token.top : [...token.top, token]).map((choice) =>
        button(
          [h("span", { class: "word" }, bare(choice.text)), h("small", null, percent(Math.exp(choice.logprob)))],
          () => update({ prefix: [...ids.slice(0, step), choice.id].join(",") }),
          { "aria-pressed": String(choice.id === token.id), "data-key": `${step}-${choice.id}` },
        ),
      ),
    ),
  );
  return [
    changed && beforeAndAfter(before, after),
    card(
      "The five likeliest tokens at each step",
      h(
        "div",
        { class: "bar" },
        note("Pick another, and the model goes on from there."),
        changed && button("Undo all", () => update({ prefix: "" })),
      ),
      h("div", { class: "choices" }, steps),
    ),
  ];
}

function verdict({ verdict: kind, step, translation, own_score: own, target_score: given }) {
  if (kind === "found") return "The search finds this translation by itself.";
  const scores = `(${fixed(own, 2)} a token, against ${fixed(given, 2)} for yours), and loses yours at step ${step}.`;
  return kind === "model_error"
    ? `A model error: the model prefers “${translation}” ${scores}`
    : `A search error: the model likes yours better, but the search settles for “${translation}” ${scores}`;
}

let draft = {}; // what is typed over a reference, and not yet scored, outlasts a redraw

async function force({ request, signal }) {
  const onsubmit = (event) => {
    event.preventDefault();
    draft = {};
    update({ target: event.target.elements.reference.value });
  };
  const field = h("input", {
    name: "reference",
    value: draft.over === state.target ? draft.text : state.target,
    "data-key": "reference",
    class: "word",
    oninput: () => (draft = { over: state.target, text: field.value }),
  });
  const form = h(
    "form",
    { class: "card row", onsubmit },
    h("label", { class: "grow" }, "Reference", field),
    h("button", { class: "primary" }, "Score it"),
  );
  if (!state.target.trim()) return [form, empty("Type a translation, to see where it surprises the model.")];
  const forced = await trace({ ...request, target: state.target }, signal).catch((error) => error);
  if (forced instanceof Error) return [form, failure(forced)];
  const { target } = labelsOf(forced);
  const rows = forced.target_tokens.map(({ logprob, top: [best], id }, step) =>
    h(
      "tr",
      { "data-value": logprob },
      h("td", { class: "word" }, h("span", { class: "shaded", "--doubt": 1 - Math.exp(logprob) }, target[step])),
      h("td", { class: "number" }, percent(Math.exp(logprob))),
      h("td", { class: "number" }, fixed(-logprob, 2)),
      h(
        "td",
        { class: Math.exp(logprob) > SURPRISING && "note" },
        best.id !== id && `${bare(best.text)} (${percent(Math.exp(best.logprob))})`,
      ),
    ),
  );
  const head = h(
    "tr",
    null,
    ["Token", "Probability", "Surprise", "It expected"].map((title, place) =>
      h("th", { class: place % 3 > 0 && "right" }, title),
    ),
  );
  return [
    form,
    card(
      "Yours",
      translationLine(forced),
      target.includes("<unk>") && note("Part of this is not in the model's vocabulary, and is scored as <unk>."),
      note(verdict(forced.diagnosis)),
    ),
    columns(
      card("Token by token", h("table", { class: "ruled" }, head, rows)),
      forced.attention && attentionMap(forced, { title: "Attention, forced" }),
    ),
  ];
}

async function beam({ request, signal }) {
  const width = request.beam > 1 ? request.beam : TREE_BEAM;
  const found = await untouched({ ...request, beam: width, alternatives: width - 1, top: 0 }, signal);
  const rows = [found, ...found.alternatives].map((each) =>
    h("tr", null, h("td", { class: "word" }, each.translation), h("td", { class: "number" }, fixed(each.logprob, 2))),
  );
  return [
    beamTree(found.tree, found.target_tokens),
    card(`What a beam of ${width} finished, with log-probabilities`, h("table", { class: "ruled" }, rows)),
  ];
}

async function influence({ request, sentence: shown, signal }) {
  const target = shown.examples?.pairs.length ? slice(shown.translation, shown.target_span) : undefined;
  const sentence = await influenceOf({ ...request, target }, signal);
  const about = "Where the decoder looked. An annotation also carries its neighbours, so looking is not depending.";
  return [
    target && note("This is the network alone, with no memory or corrections, made to write the translation above."),
    columns(
      sentence.attention && attentionMap(sentence, { title: "Attention", about }),
      influenceMap(sentence, "Influence"),
    ),
  ];
}

const EXPERIMENTS = {
  choose: ["Pick another word", choose],
  force: ["Force a reference", force],
  edit: ["Change the attention", edit],
  beam: ["Open the beam", beam],
  influence: ["Influence", influence],
};

export async function whatIfView(context) {
  const value = Object.hasOwn(EXPERIMENTS, state.experiment) ? state.experiment : "choose";
  const names = Object.fromEntries(Object.entries(EXPERIMENTS).map(([name, [label]]) => [name, label]));
  // A failed experiment must leave the way to the others open.
  const content = await EXPERIMENTS[value][1](context).catch((error) => [
    failure(error),
    h(
      "div",
      null,
      button("Start again", () => update({ prefix: "", target: "", step: 0, position: 0 })),
    ),
  ]);
  const isCopied = context.sentence.examples?.exact && value !== "influence";
  return stack(h("div", null, toggle("experiment", names, { value })), isCopied && note(COPIED), content);
}
