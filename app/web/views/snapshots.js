// A slider over a model's snapshots, with its place marked on the curves beside the attention of that moment.

import { slider } from "../core/controls.js";
import { card, empty, h, note, room, stack } from "../core/dom.js";
import { show } from "../core/panels.js";
import { remember, state } from "../core/state.js";
import { slice } from "../core/tokens.js";
import { traceShown } from "../core/traces.js";
import { alignmentChart, hasAlignment, lossChart, scoresChart } from "./curves.js";
import { attentionMap } from "./influence.js";

const OWN = -1; // as `state.epoch`: the model's own weights, whichever epoch they are from by now
const NARROWEST = 340; // pixels, for each of the three figures

/** In the order of training. The model's own weights are those of its best epoch, which need not be its last. */
function stopsOf({ name, snapshots, kept_epoch: kept }) {
  const earlier = snapshots.filter((epoch) => epoch !== kept);
  return [
    ...earlier.map((epoch) => ({ epoch, choice: epoch, model: `${name}@${epoch}`, label: `epoch ${epoch}` })),
    { epoch: kept, choice: OWN, model: name, label: kept === null ? "the kept weights" : `epoch ${kept}, kept` },
  ].sort((a, b) => (a.epoch ?? Infinity) - (b.epoch ?? Infinity));
}

/** Every snapshot is made to write the translation that is shown, so that only the attention changes. */
async function moment(name, { model, epoch }, explained, signal) {
  const context = await explained(signal).catch(() => ({}));
  if (!context.sentence) return empty("There is no translation above for the snapshots to write.");
  const traced = await traceShown(context, { model, memory: undefined, examples: [], top: 0 }, signal);
  const isSame = traced.diagnosis.verdict === "found";
  const own = isSame ? slice(traced.translation, traced.target_span) : traced.diagnosis.translation;
  const writes = h("span", { class: "word writes", title: own, "data-writes": true }, own);
  const title = epoch === null ? name : `${name}, epoch ${epoch}`;
  const about = ["Its attention, when made to write the translation above. By itself, it writes: ", writes];
  return traced.attention
    ? attentionMap(traced, { title, about, width: room(3, NARROWEST) })
    : card(
        title,
        note("It has no attention. By itself, it writes:"),
        h("p", { class: "sentence", "data-writes": true }, own),
      );
}

export function snapshots(detail, explained) {
  const stops = stopsOf(detail);
  const [loss, second, picture, caption] = [h("div"), h("div"), h("div"), h("b", { class: "stop" })];
  const hasCurves = detail.history.length > 0;

  function go(place) {
    const stop = stops[place];
    remember({ epoch: stop.choice });
    caption.textContent = scrubber.ariaValueText = stop.label;
    const width = room(3, NARROWEST);
    if (hasCurves) {
      show(loss, () => lossChart(detail, stop.epoch, width));
      show(second, () => (hasAlignment(detail) ? alignmentChart : scoresChart)(detail, stop.epoch, width));
    }
    show(picture, (signal) => moment(detail.name, stop, explained, signal));
  }

  const first = stops.indexOf(
    stops.find(({ choice }) => choice === state.epoch) ?? stops.find(({ choice }) => choice === OWN),
  );
  const scrubber = slider("Snapshot", stops.length - 1, first, go);
  go(first);
  return stack(
    h("div", { class: "card row player" }, h("label", { class: "grow" }, "Snapshot", scrubber), caption),
    h("div", { class: "columns", "--narrowest": `${NARROWEST}px` }, picture, hasCurves && [loss, second]),
  );
}
