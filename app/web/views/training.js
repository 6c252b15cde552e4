import { LAB } from "../core/choices.js";
import { columns, empty, h, note, room, stack } from "../core/dom.js";
import { detailOf } from "../core/models.js";
import { NEW_SENTENCE, link } from "../core/state.js";
import { modelCard } from "./card.js";
import { alignmentChart, fewEpochs, hasAlignment, lossChart, sampleTable, scoresChart } from "./curves.js";
import { snapshots } from "./snapshots.js";

const SHORTEST_CURVE = 3; // epochs
const UNALIGNED =
  "This model's attention need not align. Its encoder reads one way, so the last states have seen every word, and in a short sentence they hold all that the decoder needs.";

/** A file that could not be read. It is read again as soon as it changes. */
const problem = (message) => h("p", { class: "error", role: "alert" }, message);

/** The way to a model whose attention can be watched as it forms. */
function elsewhere(model, models) {
  const watchable = models.filter((each) => each.snapshots.length && each.attention && each.name !== model.name);
  const { name } = watchable.find((each) => each.name === LAB) ?? watchable[0] ?? {};
  const href = link({ ...NEW_SENTENCE, model: name, sample: 0, sentence: 0, epoch: -1 });
  return name && [" To watch attention form, see ", h("a", { href }, name), "."];
}

function whyNoHistory({ name, config: { origin } }) {
  return origin
    ? `${name} was imported from ${origin.name}, so it has no training history here.`
    : `${name} has no training history.`;
}

function curves(detail) {
  if (detail.history.length < SHORTEST_CURVE) return fewEpochs(detail);
  const charts = [lossChart, hasAlignment(detail) && alignmentChart, scoresChart].filter(Boolean);
  return columns(charts.map((chart) => chart(detail, undefined, room(charts.length))));
}

export async function trainingView({ model, models, explained, signal }) {
  const detail = await detailOf(model, signal);
  const { history, card, problems, config } = detail;
  const [hasHistory, hasSnapshots] = [history.length > 0, detail.snapshots.length > 0];
  const readsOneWay = model.attention && config.architecture.bidirectional === false && !hasAlignment(detail);
  return stack(
    hasSnapshots && snapshots(detail, explained),
    hasSnapshots && readsOneWay && note(UNALIGNED, elsewhere(model, models)),
    problems.history ? problem(problems.history) : !hasHistory && empty(whyNoHistory(detail), elsewhere(model, models)),
    hasHistory &&
      !hasSnapshots && [
        curves(detail),
        note("This model kept no snapshots, which vitrail train --snapshots 0,1,5 would.", elsewhere(model, models)),
      ],
    hasHistory && hasSnapshots && hasAlignment(detail)
      ? columns(scoresChart(detail, undefined, room(2)), sampleTable(detail))
      : hasHistory && sampleTable(detail),
    problems.card ? problem(problems.card) : card ? modelCard(card) : note("This model has no card."),
  );
}
