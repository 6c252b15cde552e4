// Every head of one kind of attention, and one of them in full.

import { toggle } from "../core/controls.js";
import { columns, h, range, room, stack } from "../core/dom.js";
import { axesOf, chosenHeads, headSelects, kindToggle, weightsOf } from "../core/heads.js";
import { detailOf } from "../core/models.js";
import { show } from "../core/panels.js";
import { remember, state } from "../core/state.js";
import { axisLabels, axisWords, mergeAttention } from "../core/tokens.js";
import { traceShown } from "../core/traces.js";
import { headGrid } from "../figures/heads.js";
import { heatMap } from "../figures/heatmap.js";

const MOST_WEIGHTS = 250_000; // beyond this, layers are fetched and drawn one at a time
const ROWS = {
  cross: "Each row is where the decoder looked in the source as it wrote that word.",
  encoder: "Each row is where that source word looked in its own sentence.",
  decoder: "Each row is where the decoder looked back once it had read that word; it cannot look ahead.",
};

export function headsView(context, points) {
  const { sentence, model } = context;
  const view = h("div");

  async function draw(signal) {
    const detail = await detailOf(model, signal);
    const chosen = chosenHeads(points);
    const { point, layers } = chosen;
    const axes = axesOf(point);
    const [queries, keys] = axes.map((axis) => axisLabels(sentence, detail)[axis].length);
    const shown = layers.length * point.heads * queries * keys <= MOST_WEIGHTS ? layers : [point];
    const traced = await traceShown(context, { points: shown.map(({ name }) => name), top: 0 }, signal);
    const [down, across] = axes.map((axis) =>
      state.unit === "pieces"
        ? axisLabels(traced, detail)[axis].map((label, index) => ({ label, members: [index] }))
        : axisWords(traced, detail)[axis],
    );
    const labels = { rows: down.map(({ label }) => label), columns: across.map(({ label }) => label) };
    const valuesOf = (each, head) => mergeAttention(weightsOf(traced, each, head), across, down);
    const maps = shown.flatMap((each) =>
      range(point.heads + 1).map((place) => ({
        layer: layers.indexOf(each),
        head: place - 1,
        values: valuesOf(each, place - 1),
      })),
    );
    return stack(
      h(
        "div",
        { class: "card row" },
        kindToggle(chosen, choose),
        headSelects(chosen, choose),
        toggle("unit", { words: "Words", pieces: "Pieces" }, { onchange: choose }),
      ),
      columns(
        headGrid({
          about: [
            "Click a small map to see it in full. ",
            shown !== layers && "This sentence is long, so one layer is shown at a time.",
          ],
          maps,
          ...labels,
          chosen,
          width: room(2),
          onpick: (depth, head) => choose({ depth, head }),
        }),
        heatMap({
          title: chosen.title,
          about: [
            ROWS[chosen.kind],
            point.prefix > 0 && " In brackets is the task's prefix, which the model reads before your text.",
          ],
          ...labels,
          values: valuesOf(point, chosen.head),
          width: room(2),
        }),
      ),
    );
  }

  function choose(changes) {
    remember(changes);
    show(view, draw);
  }

  show(view, draw);
  return view;
}
