// BLEU by sentence length, from the scores that `vitrail evaluate --save` kept.

import { LAB } from "../core/choices.js";
import { select } from "../core/controls.js";
import { empty, h, room } from "../core/dom.js";
import { link, state, update } from "../core/state.js";
import { lineChart } from "../figures/chart.js";

const SHORTEST_GROUP = 10; // source words

const curvesOf = ({ evaluation }) => Object.entries(evaluation).filter(([, report]) => report.by_length);

/** Two test sets can have one name, and one set two names, so its digest decides where there is one. */
const trialOf = ([name, { test_set: digest, beam, bare }]) => JSON.stringify([digest ?? name, beam, bare]);

/** The same trial in the same precision if there is one, and else in any. */
function sameTrial(detail, curve) {
  const reports = curvesOf(detail)
    .filter((each) => trialOf(each) === trialOf(curve))
    .map(([, report]) => report);
  return reports.find(({ precision }) => precision === curve[1].precision) ?? reports[0];
}

function whyUnscored({ name, outdated, problems }) {
  if (problems.evaluation) return problems.evaluation;
  return outdated.length
    ? `The saved scores for ${name} are of its older weights. Run vitrail evaluate --save again.`
    : `There are no saved scores for ${name}. Run vitrail evaluate --save.`;
}

function tooShort(details, models) {
  const longest = Math.max(...details.map((each) => each.longest_source));
  const others = models.filter(({ name }) => [LAB, "en-fr"].includes(name));
  const to = (model) => link({ model, other: "", third: "", sample: model === LAB ? 0 : -1 });
  return empty(
    `These models read at most ${longest} tokens, which even one vector can hold, so they have no curve by length.`,
    others.map(({ name }, place) => [place ? " or " : " For one, see ", h("a", { href: to(name) }, name)]),
    others.length > 0 && ".",
  );
}

/** `all` has a gap for each model that could not be read, so that the others keep their colours. */
export function byLength(all, models) {
  const known = all.filter(Boolean);
  const details = known.filter((each) => curvesOf(each).length);
  const advice = known
    .filter((each) => !details.includes(each))
    .map(whyUnscored)
    .join(" ");
  if (!details.length && known.every((each) => each.longest_source <= SHORTEST_GROUP)) return tooShort(known, models);
  if (details.length < 2) return empty(advice || "It takes two models to compare scores.");
  const common = curvesOf(details[0]).filter((curve) => details.every((each) => sameTrial(each, curve)));
  if (!common.length)
    return empty("These models have no saved scores on a common test set. Run vitrail evaluate --save with each.");
  const corpora = common.map(([name]) => name);
  const place = Math.max(0, corpora.indexOf(state.corpus));
  const series = details.map((each) => {
    const groups = sameTrial(each, common[place]).by_length;
    return {
      name: each.name,
      look: all.indexOf(each),
      values: groups.map((group) => group.bleu),
      bands: groups.map((group) => group.interval),
    };
  });
  return lineChart({
    title: "BLEU by length",
    about: [
      corpora.length > 1
        ? select("With 95% intervals, on", corpora, place, (other) => update({ corpus: corpora[other] }))
        : `With 95% intervals, on ${corpora[0]}.`,
      advice && ` ${advice}`,
    ],
    axis: "source words",
    labels: common[place][1].by_length.map((group) => group.words),
    series,
    width: room(2),
  });
}
