import { meter, toggle } from "../core/controls.js";
import { card, element, empty, h, note, percent, range, room, stack, sum } from "../core/dom.js";
import { replyLayer } from "../core/heads.js";
import { pointsOf } from "../core/models.js";
import { panel } from "../core/panels.js";
import { state } from "../core/state.js";
import { labelsOf, mergeAttention, wordsOf } from "../core/tokens.js";
import { answer } from "../core/traces.js";
import { heatMap } from "../figures/heatmap.js";
import { fitsAcross, links } from "../figures/links.js";
import { headsView } from "./heads.js";

const STRONG = 0.2;
const WEIGHTS = { attention: "Raw attention", alignment: "Word alignment", heads: "Layers and heads" };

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

/** The links and the heat map, which light up together with the translation above them. */
function figures(sentence, layer, signal) {
  const output = element("output");
  const matrix = chosenWeights(sentence);
  const { rows, columns, values, tokens } = matrix;
  const isAligned = Boolean(sentence.alignment);
  const isShort = fitsAcross([rows, columns], room());
  const detail = h("div", { class: "stack following" });
  const peek = h("p", { class: "peek", "aria-hidden": "true" }); // under a finger, the other figures are out of view
  const isLong = 13 * columns.length + 140 > room() - 394; // the heat map needs the whole width
  const beside = room() > 800 && !isLong ? room() - 394 : room();

  const lines = links({
    title: "Links",
    about: "Point at a word, tap it or tab to it, to light up its partners. </s> is the token that ends a sentence.",
    ...matrix,
    width: isShort ? room() : Math.min(room(), isLong ? 440 : 342),
  });
  const map = heatMap({
    title: isAligned ? "Word alignment" : "Attention",
    about: isAligned
      ? "The probability that two words translate each other. This is inferred afterwards; it is not attention."
      : [
          "Each row is where the decoder looked as it wrote that word, and sums to 1.",
          layer >= 0 && ` It is the mean of the heads of layer ${layer}, over your text alone.`,
        ],
    ...matrix,
    width: beside,
  });
  const sideBySide = (...parts) => h("div", { class: "wide-narrow" }, parts);
  const view = stack(
    isShort
      ? [lines, sideBySide(map, detail)]
      : isLong
        ? [map, sideBySide(lines, detail)]
        : sideBySide(stack(map, detail), lines),
    peek,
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
    const shares = strongest.slice(0, 3).map(([label, share]) => `${label} ${percent(share)}`);
    peek.textContent = `${title}: ${shares.join(", ")}`;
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

  function point({ target, pointerType }) {
    if (pointerType) view.classList.toggle("touched", pointerType === "touch");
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
  const doubts = card(
    "Where the model was least sure",
    note("The lowest probabilities that it gave its own words. A full bar is certainty."),
    meter(chances.toSorted((a, b) => a[1] - b[1]).slice(0, 4)),
  );
  // A finger leaves as soon as it has tapped, so what it lit stays lit until the next tap.
  const leave = ({ pointerType }) => pointerType === "touch" || light(null);
  for (const part of [view, output]) {
    part.addEventListener("pointerover", point, { signal });
    part.addEventListener("focusin", point, { signal });
    part.addEventListener("pointerleave", leave, { signal });
  }
  signal.addEventListener("abort", () =>
    output.querySelectorAll(".lit").forEach((each) => each.classList.remove("lit")),
  );
  describe("t", Math.floor(rows.length / 3));
  return view;
}

/** Alignment is dear, so it is asked for only here: once for the whole text, which the same search translates alike. */
async function aligned({ whole, place, sentence }, signal) {
  const reply = await answer("translate", { ...whole, include: ["alignment"] }, signal);
  return { ...sentence, alignment: reply.sentences[place].alignment };
}

/** `context.offers` names the weights to choose from, if not all can be had. */
export function translateView(context) {
  const { sentence, model, offers = Object.keys(WEIGHTS) } = context;
  if (!model.attention) {
    return empty(
      `${model.name} has no attention, so there are no links or heat map: it squeezes the sentence into one vector.`,
    );
  }
  const hasHeads = model.family === "transformer";
  const choices = Object.entries(WEIGHTS).filter(([name]) => offers.includes(name) && (hasHeads || name !== "heads"));
  const value = choices.some(([name]) => name === state.weights) ? state.weights : "attention";
  const isAligned = value === "alignment";
  return stack(
    h(
      "div",
      { class: "row" },
      choices.length > 1 && toggle("weights", Object.fromEntries(choices), { value }),
      value !== "heads" &&
        toggle("unit", { words: "Words", pieces: "Pieces" }, isAligned ? { value: "words", disabled: true } : {}),
    ),
    panel(async (signal) => {
      const points = hasHeads && (await pointsOf(model, signal));
      if (value === "heads") return headsView(context, points);
      const drawn = isAligned ? await aligned(context, signal) : { ...sentence, alignment: null };
      return figures(drawn, points ? replyLayer(points) : -1, signal);
    }),
  );
}
