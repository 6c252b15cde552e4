import { get, modelPath } from "../core/api.js";
import { select } from "../core/controls.js";
import { card, columns, empty, h, note, range, room, stack } from "../core/dom.js";
import { state, update } from "../core/state.js";
import { translationLine } from "../core/tokens.js";
import { lineChart } from "../figures/chart.js";
import { influenceMap, influenceOf } from "./influence.js";

const COUNTERPARTS = {
  rnnsearch: "rnnencdec",
  rnnencdec: "rnnsearch",
  "tutorial-attention": "tutorial-plain",
  "tutorial-plain": "tutorial-attention",
};

const NOBODY = "-";
const ACTS = ["without attention", "with attention", "with nothing but attention"];

const actOf = ({ attention, config }) => (config.architecture.heads ? 2 : Number(attention));
const twinsOf = ({ name }) => [`${name}-fixed`, name.replace(/-fixed$/, ""), COUNTERPARTS[name]];
const firstOf = (names, models) => names.map((name) => models.find((each) => each.name === name)).find(Boolean);

function byLength(all) {
  const isScored = ({ evaluation }) => Object.values(evaluation).some((report) => report.by_length);
  const details = all.filter(isScored);
  const unscored = all
    .filter((each) => !isScored(each))
    .map(({ name }) => name)
    .join(" and ");
  const advice = `There are no saved scores for ${unscored}. Run vitrail evaluate --save.`;
  if (details.length < 2) return empty(advice);
  const corpora = Object.entries(details[0].evaluation)
    .filter(([name, first]) =>
      details.every(({ evaluation }) => evaluation[name]?.by_length && evaluation[name].test_set === first.test_set),
    )
    .map(([name]) => name);
  if (!corpora.length)
    return empty("These models have no saved scores on a common test set. Run vitrail evaluate --save with each.");
  const corpus = corpora.includes(state.corpus) ? state.corpus : corpora[0];
  const groupsOf = (detail) => detail.evaluation[corpus].by_length;
  const series = details.map((each) => ({
    name: each.name,
    look: all.indexOf(each),
    values: groupsOf(each).map((group) => group.bleu),
    bands: groupsOf(each).map((group) => group.interval),
  }));
  const about = [
    "With 95% intervals, on ",
    corpora.length > 1
      ? select("", corpora, corpora.indexOf(corpus), (place) => update({ corpus: corpora[place] }))
      : corpus,
    unscored && `. ${advice}`,
  ];
  return lineChart({
    title: "BLEU by length",
    about,
    axis: "source words",
    labels: groupsOf(details[0]).map((group) => group.words),
    series,
    width: room(2),
  });
}

export async function compareView({ request, sentence, model, models, signal }) {
  const others = models.filter((each) => each !== model && String(each.languages) === String(model.languages));
  if (!others.length)
    return empty(
      "No other served model translates these languages. Import one, or train one with vitrail train --twin.",
    );
  const other = firstOf([state.other, ...twinsOf(model)], others) ?? others[0];
  const rest = others.filter((each) => each !== other);
  const detailOf = (each) => get(modelPath(each.name), signal);
  const pair = await Promise.all([model, other].map(detailOf));
  // Beside a network that is all attention, the other's twin completes the story, which is then told in order.
  const twins = actOf(pair[0]) === 2 && state.third !== NOBODY ? twinsOf(other) : [];
  const third = firstOf([state.third, ...twins], rest);
  const details = third ? [...pair, await detailOf(third)].sort((a, b) => actOf(a) - actOf(b)) : pair;
  const sentences = await Promise.all(details.map((each) => influenceOf({ ...request, model: each.name }, signal)));
  const high = Math.max(1e-6, ...sentences.flatMap((each) => each.influence.flat()));
  const [names, thirds] = [others, rest].map((some) => some.map((each) => each.name));
  return stack(
    h(
      "div",
      { class: "row" },
      select(`Compare ${model.name} with`, names, others.indexOf(other), (place) => update({ other: names[place] })),
      rest.length > 0 &&
        select("and with", ["no other", ...thirds], rest.indexOf(third) + 1, (place) =>
          update({ third: thirds[place - 1] ?? NOBODY }),
        ),
    ),
    sentence.examples && note("These are the networks alone, with no memory and no corrections."),
    columns(details.map((each, side) => card(`${each.name}, ${ACTS[actOf(each)]}`, translationLine(sentences[side])))),
    columns(
      lineChart({
        title: "Influence by step",
        about: "How far each prediction moves, in nats, when the whole source is blanked.",
        axis: "step",
        labels: range(Math.max(...sentences.map((each) => each.target_tokens.length))).map(String),
        series: sentences.map((each) => ({ name: each.model, values: each.source_influence })),
        width: room(2),
      }),
      byLength(details),
    ),
    columns(
      sentences.map((each) => influenceMap(each, `Influence in ${each.model}`, { high, width: room(details.length) })),
    ),
  );
}
