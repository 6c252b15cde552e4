// Change the attention, everywhere or in chosen heads, and decode on from there.

import { select, toggle } from "../core/controls.js";
import { card, columns, empty, h, note, range, room, stack } from "../core/dom.js";
import { axesOf, chosenHeads, headSelects, kindToggle, replyLayer, weightsOf } from "../core/heads.js";
import { detailOf, pointsOf } from "../core/models.js";
import { panel } from "../core/panels.js";
import { state, update } from "../core/state.js";
import { axisLabels, idsOf, sameTokens, slice, translationLine } from "../core/tokens.js";
import { traceOther, traceShown } from "../core/traces.js";
import { heatMap } from "../figures/heatmap.js";

const ROWS = { step: "At the step that writes", target: "At the step that reads", input: "For the token" };

export const beforeAndAfter = (before, after) =>
  columns(card("Before", translationLine(before)), card("After", translationLine(after, before)));

function changeOf(op, position, length) {
  return {
    mask: { op: "mask", positions: [position] },
    move: { op: "set", value: range(length).map((j) => Number(j === position)) },
    flatten: { op: "uniform" },
    silence: { op: "zero" },
    blank: { point: "encoder.embedding", op: "zero", step: position },
  }[op];
}

export async function edit(context, signal) {
  const { sentence: shown, model } = context;
  if (!model.attention) return empty(`${model.name} has no attention to change.`);
  const points = await pointsOf(model, signal);
  const heads = chosenHeads(points);
  const chosen = state.scope === "layer" && heads;
  const detail = chosen ? await detailOf(model, signal) : { prefix: [] };

  const [down, across] = chosen ? axesOf(chosen.point) : ["step", "source"];
  const [isEverywhere, grows] = [state.rows === "all", across === "target"];
  // The decoder's own row grows at each step, so it takes no mask, and no one value fits every step.
  const ops = {
    ...(!grows && { mask: "Mask" }),
    ...(!(grows && isEverywhere) && { move: "Move all to" }),
    flatten: "Flatten",
    ...(chosen ? { silence: "Silence" } : heads && { blank: "Blank" }),
  };
  const op = Object.hasOwn(ops, state.op) ? state.op : Object.keys(ops)[0];
  const labels = axisLabels(shown, detail);
  const step = Math.min(state.step, labels[down].length - 1);
  const keys = grows ? labels.target.slice(0, step + 1) : labels[across];
  const position = Math.min(state.position, keys.length - 1);
  const hasRow = !isEverywhere && op !== "blank";
  const change = {
    point: chosen ? chosen.point.name : "attention.weights",
    ...(hasRow && { step }),
    ...(chosen && chosen.head >= 0 && { head: chosen.head }),
    ...changeOf(op, position, keys.length),
  };

  const map = (sentence, options) =>
    heatMap({
      rows: axisLabels(sentence, detail)[down],
      columns: axisLabels(sentence, detail)[across],
      values: chosen ? weightsOf(sentence, chosen.point, chosen.head) : sentence.attention,
      width: room(2),
      ringed: hasRow ? step : undefined,
      ...options,
    });
  const edited = op === "blank" ? "The token's embedding was set to zero." : "Every row was edited.";

  async function outcome(own) {
    const wanted = { points: chosen ? [chosen.point.name] : [] };
    // The steps before the edit are held to the shown tokens, which a beam could otherwise go back on.
    const held = hasRow && down !== "input" && step > 0 && { prefix_ids: idsOf(shown.target_tokens).slice(0, step) };
    const [before, after, unedited] = await Promise.all([
      traceShown(context, wanted, own),
      traceOther(context, { ...wanted, ...held, edits: [change] }, own),
      traceOther(context, { ...held, top: 0 }, own),
    ]);
    return stack(
      beforeAndAfter(before, after),
      !sameTokens(unedited.target_tokens, shown.target_tokens) &&
        note(
          `Not all of this is the edit's doing. Even without it, this search writes “${slice(unedited.translation, unedited.target_span)}”.`,
        ),
      columns(
        map(before, {
          title: "Attention before",
          about: [chosen && `${chosen.title}. `, "Click a cell to choose its row and its token."],
          onpick: (row, column) => update({ step: row, position: column }),
        }),
        map(after, {
          title: "Attention after",
          about: hasRow ? "The ringed row was edited; decoding went on from it." : edited,
        }),
      ),
    );
  }

  return stack(
    heads &&
      h(
        "div",
        { class: "card row" },
        toggle("scope", { all: "Every layer", layer: "One layer or head" }, { value: chosen ? "layer" : "all" }),
        chosen
          ? [kindToggle(chosen), headSelects(chosen, update, "all")]
          : note(
              `The edit reaches every cross-attention head; the maps show the mean of layer ${replyLayer(points)}. `,
              "A masked word may survive, as the encoder has mixed it into its neighbours. Blank zeroes its embedding instead.",
            ),
      ),
    h(
      "div",
      { class: "card row" },
      op !== "blank" && toggle("rows", { one: "One row", all: "Every row" }),
      hasRow && select(ROWS[down], labels[down], step, (row) => update({ step: row })),
      toggle("op", ops, { value: op }),
      !["flatten", "silence"].includes(op) &&
        select(chosen ? "the token" : "the source token", keys, position, (column) => update({ position: column })),
    ),
    panel(outcome),
  );
}
