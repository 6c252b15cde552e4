// A run's numbers by epoch, and what it wrote on the way.

import { card, fixed, h, percent } from "../core/dom.js";
import { lineChart } from "../figures/chart.js";

const OVERFITTED = 1.1; // times the lowest dev loss

export const hasAlignment = ({ history }) => history.some(({ alignment }) => typeof alignment === "number");

/** `epoch` is the chosen one, if there are snapshots to choose from. */
function chart({ history, kept_epoch: kept }, epoch, fields, options) {
  const marks = [
    kept !== epoch && { at: kept, label: "kept" },
    { at: epoch, label: epoch === kept ? `${epoch}, kept` : `epoch ${epoch}`, isChosen: true },
  ];
  return lineChart({
    axis: "epoch",
    labels: history.map((record) => String(record.epoch)),
    series: Object.entries(fields).map(([field, name]) => ({
      name,
      values: history.map((record) => record[field] ?? null),
    })),
    marks: marks
      .map((mark) => ({ ...mark, index: history.findLastIndex((record) => record.epoch === mark.at) }))
      .filter(({ index }) => index >= 0),
    ...options,
  });
}

export function lossChart(detail, epoch, width) {
  const losses = detail.history.map((record) => record.dev_loss);
  const rises = losses.at(-1) > OVERFITTED * Math.min(...losses) + 0.05;
  const about = ["Nats for each token.", rises && " Where the dev loss rises, the model is learning by heart."];
  return chart(detail, epoch, { loss: "training", dev_loss: "dev" }, { title: "Loss", about, width });
}

export function alignmentChart(detail, epoch, width) {
  const share = detail.history.findLast((record) => record.epoch === epoch)?.alignment;
  const about = [
    "The share of attention on the right source word",
    typeof share === "number" && [": ", h("b", null, percent(share))],
    ".",
  ];
  return chart(detail, epoch, { alignment: "alignment" }, { title: "Alignment", about, most: 1, width });
}

export const scoresChart = (detail, epoch, width) =>
  chart(
    detail,
    epoch,
    { bleu: "BLEU", chrf: "chrF" },
    { title: "Scores", about: "Greedy translations of the dev set.", width },
  );

/** For a run that is too short to have a curve. */
export function fewEpochs({ history }) {
  const [first, last] = [history[0], history.at(-1)];
  const row = (record) =>
    h(
      "tr",
      null,
      [record.epoch, record.step, record.dev_loss, record.bleu, record.chrf].map((value) =>
        h(
          "td",
          { class: "number" },
          typeof value !== "number" ? "" : Number.isInteger(value) ? value.toLocaleString("en") : fixed(value, 2),
        ),
      ),
    );
  const titles = ["Epoch", "Step", "Dev loss", "BLEU", "chrF"].map((title) => h("th", { class: "right" }, title));
  // Untrained weights score next to nothing.
  const isFurther = first.step === 0 && first.bleu > 1;
  return card(
    isFurther ? "The last stage of its training" : "The run so far",
    h(
      "p",
      { class: "note" },
      isFurther
        ? `These ${last.step.toLocaleString("en")} steps began with weights that were trained already. The card tells how.`
        : "There are too few epochs for a curve.",
    ),
    h("table", { class: "ruled" }, h("tr", null, titles), history.map(row)),
  );
}

export function sampleTable({ history }) {
  const chosen = [
    ...new Set([0, 1 / 3, 2 / 3, 1].map((share) => history[Math.max(0, Math.round(share * history.length) - 1)])),
  ];
  const head = h(
    "tr",
    null,
    h("th", null, "Source"),
    chosen.map((record) => h("th", null, `Epoch ${record.epoch}`)),
  );
  const rows = (history.at(-1).samples ?? []).map(({ source }, place) =>
    h(
      "tr",
      null,
      h("td", null, source),
      chosen.map((record) => h("td", { class: "word" }, record.samples?.[place]?.translation)),
    ),
  );
  return card("Sample translations", h("div", { class: "scroll" }, h("table", { class: "ruled" }, head, rows)));
}
