import { pointsOf } from "../core/api.js";
import { meter, toggle } from "../core/controls.js";
import { card, empty, h, note, percent, range, room, stack, sum } from "../core/dom.js";
import { layersOf, replyLayer } from "../core/heads.js";
import { state } from "../core/state.js";
import { labelsOf, mergeAttention, wordsOf } from "../core/tokens.js";
import { heatMap } from "../figures/heatmap.js";
import { fitsAcross, links } from "../figures/links.js";
import { headsView } from "./heads.js";

const STRONG = 0.2;

/** The matrix to draw, and the target tokens behind each of its rows. */
function chosenWeights(sentence) {
  const { alignment, attention, source_tokens: sources, target_tokens: targets } = sentence;
  if (alignment) {
    const within = ([start, end]) =>
      range(targets.length).filter((i) => targets[i].span?.[1] > start && targets[i].span[0] < end);
    return {
      rows: alignment.target_words,
      columns: alignment.source_words,
      values: alignment.weights,
      tokens: alignment.target_spans.map(within),
    };
  }
  if (state.unit === "pieces") {
    const { source, target } = labelsOf(sentence);
    return { rows: target, columns: source, values: attention, tokens: targets.map((_, i) => [i]) };
  }
  const [across, down] = [wordsOf(sources, sentence.text), wordsOf(targets, sentence.translation)];
  const labels = (words) => words.map((word) => word.label);
  return {
    rows: labels(down),
    columns: labels(across),
    values: mergeAttention(attention, across, down),
    tokens: down.map((word) => word.members),
  };
}

export async function translateView(context) {
  const { sentence, model, output, signal } = context;
  if (!model.attention) {
    return empty(
      `${model.name} has no attention: it squeezes the sentence into one vector. "With and without" shows what that costs.`,
    );
  }
  const points = await pointsOf(model, signal);
  const hasHeads = layersOf(points).length > 0;
  const choices = {
    attention: "Raw attention",
    alignment: "Word alignment",
    ...(hasHeads && { heads: "Layers and heads" }),
  };
  const value = Object.hasOwn(choices, state.weights) ? state.weights : "attention";
  const weights = toggle("weights", choices, { value });
  if (value === "heads") return stack(h("div", null, weights), await headsView({ ...context, points }));

  const matrix = chosenWeights(sentence);
  const { rows, columns, values, tokens } = matrix;
  const isAligned = Boolean(sentence.alignment);
  const isShort = fitsAcross([rows, columns], room());
  const detail = h("div", { class: "stack following" });
  const isLong = 13 * columns.length + 140 > room() - 394; // the heat map needs the whole width
  const beside = room() > 800 && !isLong ? room() - 394 : room();

  const lines = links({
    title: "Links",
    about: "Point at a word, or tab to it, to light up its partners.",
    ...matrix,
    width: isShort ? room() : Math.min(room(), isLong ? 440 : 342),
  });
  const map = heatMap({
    title: isAligned ? "Word alignment" : "Attention",
    about: isAligned
      ? "The probability that two words translate each other. This is inferred afterwards; it is not attention."
      : [
          "Each row is where the decoder looked as it wrote that word, and sums to 1.",
          hasHeads && ` It is the mean of the heads of layer ${replyLayer(points)}, over your text alone.`,
        ],
    ...matrix,
    width: beside,
  });
  const sideBySide = (...parts) => h("div", { class: "wide-narrow" }, parts);
  const view = stack(
    h(
      "div",
      { class: "row" },
      weights,
      toggle("unit", { words: "Words", pieces: "Pieces" }, isAligned ? { value: "words", disabled: true } : {}),
    ),
    isShort
      ? [lines, sideBySide(map, detail)]
      : isLong
        ? [map, sideBySide(lines, detail)]
        : sideBySide(stack(map, detail), lines),
  );

  const judge = sentence.examples?.nearest ? "The model and your pairs" : "The model";

  function describe(side, index) {
    const partners =
      side === "t"
        ? values[index].map((value, j) => [columns[j], value])
        : values.map((row, i) => [rows[i], row[index]]);
    const title =
      side === "t"
        ? `“${rows[index]}” ${isAligned ? "translates" : "looked at"}`
        : `“${columns[index]}” ${isAligned ? "became" : "was looked at by"}`;
    const chance = side === "t" && Math.exp(sum(tokens[index].map((i) => sentence.target_tokens[i].logprob)));
    const strongest = partners.sort((a, b) => b[1] - a[1]).slice(0, 5);
    detail.replaceChildren(
      card(title, meter(strongest), chance && note(`${judge} gave this word a probability of ${percent(chance)}.`)),
      doubts,
    );
  }

  function light(side, index) {
    const other = side === "t" ? "s" : "t";
    const isPartner = (place) => (side === "t" ? values[index][place] : values[place][index]) >= STRONG;
    view.classList.toggle("focused", side !== null);
    for (const { dataset, classList } of view.querySelectorAll("[data-s], [data-t]")) {
      classList.toggle(
        "lit",
        side !== null && (side in dataset ? Number(dataset[side]) === index : isPartner(dataset[other])),
      );
    }
    const litRows = side === null ? [] : side === "t" ? [index] : range(rows.length).filter(isPartner);
    for (const { dataset, classList } of output.querySelectorAll(".current [data-token]")) {
      classList.toggle(
        "lit",
        litRows.some((row) => tokens[row].includes(Number(dataset.token))),
      );
    }
    if (side !== null) describe(side, index);
  }

  function point({ target }) {
    const { s, t, token } = target.dataset;
    const row =
      t ?? (token && target.closest(".current") ? tokens.findIndex((members) => members.includes(Number(token))) : -1);
    if (row >= 0) light("t", Number(row));
    else if (s) light("s", Number(s));
    else if (view.classList.contains("focused")) light(null);
  }

  const chances = rows.map((label, row) => [
    label,
    Math.exp(sum(tokens[row].map((i) => sentence.target_tokens[i].logprob))),
  ]);
  const doubts = card("Where the model was least sure", meter(chances.toSorted((a, b) => a[1] - b[1]).slice(0, 4)));
  for (const element of [view, output]) {
    element.addEventListener("pointerover", point);
    element.addEventListener("focusin", point);
    element.addEventListener("pointerleave", () => light(null));
  }
  describe("t", Math.floor(rows.length / 3));
  return view;
}
