import { button, select, slider } from "../core/controls.js";
import { columns, empty, h, note, range, room, stack } from "../core/dom.js";
import { chosenHeads, headSelects, layerOf, layersOf } from "../core/heads.js";
import { detailOf, pointsOf } from "../core/models.js";
import { panel, settled, show } from "../core/panels.js";
import { remember, state } from "../core/state.js";
import { labelsOf } from "../core/tokens.js";
import { traceShown } from "../core/traces.js";
import { statePath } from "../figures/path.js";
import { recurrentDiagram } from "../figures/recurrent.js";
import { transformerDiagram } from "../figures/transformer.js";
import { stateMap } from "../figures/vectors.js";
import { bestWordsCard, cameByLink, lastOpened, pointCard } from "./points.js";
import { voteAt, voteCards } from "./vote.js";

const PACE = 1100; // milliseconds for each step while playing
const [HAND_OVER, LOGITS] = ["decoder.initial_state", "output.logits"];

// Each has `needs`, the points beyond the default ones that it draws, and `draw`.
const DIAGRAMS = { recurrent: recurrentDiagram, transformer: transformerDiagram };

// A network has those phases for which its registry has points.
const PHASES = [
  ["Read the previous token", /^decoder\.(embedding|input|word_cell)/],
  ["Look at the tokens so far", /^decoder\..*\.self_attention\./],
  ["Look at the source", /^attention|\.cross_attention\./],
  ["Work on this position alone", /^decoder\..*\.feed_forward\./],
  ["Make the new state", /^decoder\.(cell|context_cell|state)/],
  ["Choose the next token", /^(decoder\.(maxout|readout)|output)/],
];
const ENCODER = /^encoder\.|initial_state/;

const INCOMPLETE = "This trace lacks the values that the diagram draws: they were not asked for, or were too many.";

const namesOf = (points) => [...new Set(points.map(({ name }) => name))];

function hiddenStates(sentence) {
  const { source, target } = labelsOf(sentence);
  const { "encoder.annotations": annotations, [HAND_OVER]: first, "decoder.state": states } = sentence.tensors;
  if (!annotations || !states) return null;
  const width = room(2);
  const path = first ? { labels: ["hand-over", ...target], states: [first, ...states] } : { labels: target, states };
  return stack(
    h("h2", null, "The hidden states"),
    columns(
      stateMap({
        title: "Encoder states",
        about: "One annotation for each source token.",
        rows: source,
        values: annotations,
        width,
      }),
      stateMap({
        title: "Decoder states",
        about: "The state that wrote each token.",
        rows: target,
        values: states,
        width,
      }),
    ),
    columns(
      statePath({ title: "The encoder's path", labels: source, states: annotations, width }),
      statePath({ title: "The decoder's path", ...path, width }),
    ),
  );
}

const scrollToSheet = (name) =>
  document.querySelector(`[data-point="${CSS.escape(name)}"] .operands`)?.scrollIntoView({ block: "center" });

export async function stepView(shown) {
  const { sentence, model: summary, signal } = shown;
  const [points, model] = await Promise.all([pointsOf(summary, signal), detailOf(summary, signal)]);
  const network = DIAGRAMS[model.family];
  const named = (name) => points.find((point) => point.name === name);
  const inLayer = (pattern, layer) =>
    points.filter(({ name }) => pattern.test(name) && [-1, layer].includes(layerOf(name)));
  const withInputs = (some) =>
    some.flatMap((point) => [point, ...point.inputs.map(named)]).filter(({ name }) => name !== LOGITS);
  const decoderPoints = (layer) => withInputs(PHASES.flatMap(([, pattern]) => inLayer(pattern, layer)));
  // A saved trace may hold only some of the points.
  const held = (traced, some) => some.filter(({ name }) => name === LOGITS || name in traced.tensors);
  const cards = (context, some) =>
    columns(
      held(context.sentence, some).map((point) => (point.name === LOGITS ? bestWordsCard : pointCard)(context, point)),
    );

  // What all steps share is fetched once for a layer. Attention reads the keys and values of earlier steps, too.
  function lasting(layer, own) {
    const shared = decoderPoints(layer).filter(({ name, axes }) => axes[0] !== "step" || /\.(keys|values)$/.test(name));
    const wanted = [...points.filter((point) => point.default), ...shared, ...network.needs(points, layer)];
    return traceShown(shown, { points: namesOf(wanted) }, own);
  }
  const { target } = labelsOf(sentence);
  const [diagram, detail, encoder, position] = [h("div"), h("div"), h("div"), h("span", { class: "number" })];
  const picker = h("div");

  // Only this step's detail is fetched, with the step before it for the old state.
  async function traceAt(step, layer, own) {
    const whole = await lasting(layer, own);
    const first = Math.max(0, step - 1);
    const wanted = namesOf(decoderPoints(layer)).filter((name) => !(name in whole.tensors));
    const { tensors } = await traceShown(shown, { points: wanted, steps: `${first}:${step + 1}`, top: 0 }, own);
    const placed = Object.entries(tensors).map(([name, steps]) => [name, [...Array(first), ...steps]]);
    return { ...whole, tensors: { ...whole.tensors, ...Object.fromEntries(placed) } };
  }

  const logitsAt = async (step, own) =>
    (await traceShown(shown, { points: [LOGITS], steps: `${step}:${step + 1}`, top: 0 }, own)).tensors[LOGITS][0];

  function go(changes) {
    const step = Math.max(0, Math.min(target.length - 1, changes.step ?? state.step));
    remember({ ...changes, step });
    const chosen = chosenHeads(points, "cross");
    const { layer, head } = chosen ?? {};
    const context = { model, points, step, layer, head };
    scrubber.value = step;
    position.textContent = `step ${step} of ${target.length - 1}`;
    // Rebuilding the lists at every step would shut one that is open during Play.
    if (chosen && !("step" in changes)) show(picker, () => h("div", { class: "row" }, headSelects(chosen, go)));
    if ("head" in changes && state.layer >= 0) openEncoder(state.layer);
    show(diagram, async (own) => {
      const whole = await lasting(layer, own);
      const isWhole = network.needs(points, layer).every(({ name }) => name in whole.tensors);
      return isWhole ? network.draw({ ...context, sentence: whole, width: room(), onpick: go }) : empty(INCOMPLETE);
    });
    return show(detail, async (own) => {
      const [here, vote, memoryPoints] = await Promise.all([
        traceAt(step, layer, own),
        ...(sentence.examples?.nearest ? [voteAt(shown, step, own), pointsOf(summary, own, { withMemory: true })] : []),
      ]);
      const traced = { ...context, sentence: here, best: vote?.best, logits: (asker) => logitsAt(step, asker) };
      return stack(
        note(
          `This step reads “${target[step - 1] ?? "<s>"}” and writes “${target[step]}”. Click any number, or any place in a strip, to see its operands.`,
        ),
        PHASES.map(([title, pattern]) => [title, held(here, inLayer(pattern, layer))]).map(
          ([title, some]) => some.length > 0 && [h("h2", null, title), cards(traced, some)],
        ),
        vote && voteCards(vote, memoryPoints, sentence),
      );
    });
  }

  const encoded = (layer, own) =>
    traceShown(shown, { points: namesOf(withInputs(inLayer(ENCODER, layer))), top: 0 }, own);
  function openEncoder(wanted) {
    const layers = range(model.config.architecture.encoder_layers);
    const layer = Math.max(0, Math.min(wanted, layers.length - 1));
    const heads = range(layersOf(points, "encoder")[0]?.heads ?? 0);
    const head = Math.max(0, Math.min(state.head, heads.length - 1));
    remember({ layer });
    show(encoder, async (own) =>
      stack(
        layers.length + heads.length > 1 &&
          h(
            "div",
            { class: "row" },
            select("Encoder layer", layers, layer, openEncoder),
            heads.length > 0 && select("Encoder head", heads, head, (other) => go({ head: other })),
          ),
        cards({ model, points, step: 0, head, sentence: await encoded(layer, own) }, inLayer(ENCODER, layer)),
      ),
    );
  }

  let playing = null;
  async function play() {
    const run = (playing = playing ? null : Symbol());
    player.textContent = playing ? "Pause" : "Play";
    // Each step follows the one that is shown, wherever the user has moved it meanwhile.
    while (run && playing === run && !signal.aborted) {
      const step = (state.step + 1) % target.length;
      await Promise.all([go({ step }), new Promise((resolve) => setTimeout(resolve, PACE))]);
      if (state.step === target.length - 1 && playing === run) play();
    }
  }

  const player = button("Play", play, { class: "primary" });
  const scrubber = slider("Step", target.length - 1, 0, (step) => go({ step }));
  const onToggle = ({ target: { open } }) => (open ? openEncoder(state.layer) : remember({ layer: -1 }));
  go({});
  if (state.layer >= 0) openEncoder(state.layer);
  if (cameByLink()) settled().then(() => signal.aborted || scrollToSheet(lastOpened()));
  return stack(
    h(
      "div",
      { class: "card row player" },
      player,
      button("Back", () => go({ step: state.step - 1 })),
      button("Next", () => go({ step: state.step + 1 })),
      scrubber,
      position,
      layersOf(points).length > 0 && picker,
    ),
    diagram,
    h(
      "details",
      { open: state.layer >= 0, ontoggle: onToggle },
      h("summary", null, named(HAND_OVER) ? "Inside the encoder, and the hand-over" : "Inside the encoder"),
      encoder,
    ),
    detail,
    panel(async (own) => hiddenStates(await lasting(chosenHeads(points, "cross")?.layer, own))),
  );
}
