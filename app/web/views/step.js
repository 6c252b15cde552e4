import { get, modelPath, trace } from "../core/api.js";
import { button, select, show, slider } from "../core/controls.js";
import { columns, h, note, range, room, stack } from "../core/dom.js";
import { remember, state } from "../core/state.js";
import { labelsOf } from "../core/tokens.js";
import { networkDiagram } from "../figures/network.js";
import { statePath } from "../figures/path.js";
import { stateMap } from "../figures/vectors.js";
import { bestWordsCard, pointCard } from "./points.js";

const PACE = 1100; // milliseconds for each step while playing

const PHASES = [
  ["Read the previous token", /^decoder\.(embedding|word_cell)/],
  ["Look at the source", /^attention/],
  ["Make the new state", /^decoder\.(cell|context_cell|state)/],
  ["Choose the next token", /^(decoder\.(maxout|readout)|output)/],
];

export async function stepView({ request, signal }) {
  const [sentence, points, model] = await Promise.all([
    trace({ ...request, points: null }, signal),
    get(`trace/points?model=${encodeURIComponent(request.model)}`, signal),
    get(modelPath(request.model), signal),
  ]);
  const { source, target } = labelsOf(sentence);
  const shape = model.config.architecture;
  const [diagram, detail, encoder, position] = [h("div"), h("div"), h("div"), h("span", { class: "number" })];
  const cards = (context, pattern) =>
    columns(
      points
        .filter((point) => pattern.test(point.name))
        .map((point) => (point.name === "output.logits" ? bestWordsCard : pointCard)(context, point)),
    );

  function go(wanted) {
    const step = Math.max(0, Math.min(target.length - 1, wanted));
    remember({ step });
    scrubber.value = step;
    position.textContent = `step ${step} of ${target.length - 1}`;
    show(diagram, () => networkDiagram({ sentence, shape, step, width: room(), onpick: go }));
    // Only this step's detail is fetched, with the step before it for the old state.
    return show(detail, async (own) => {
      const firstStep = Math.max(0, step - 1);
      const wantedPoints = ["decoder.*", "encoder.annotations", ...(shape.context === "none" ? [] : ["attention.*"])];
      const traced = await trace({ ...request, points: wantedPoints, steps: `${firstStep}:${step + 1}` }, own);
      const context = { model, points, sentence: traced, step, firstStep };
      const phases = PHASES.filter(([, pattern]) => points.some((point) => pattern.test(point.name)));
      return stack(
        note(
          `This step reads “${target[step - 1] ?? "<s>"}” and writes “${target[step]}”. Click any number, or any place in a strip, to see its operands.`,
        ),
        phases.map(([title, pattern]) => [h("h2", null, title), cards(context, pattern)]),
      );
    });
  }

  function openLayer(layer) {
    remember({ layer });
    show(encoder, async (own) => {
      const context = {
        model,
        points,
        step: 0,
        firstStep: 0,
        sentence: await trace({ ...request, points: ["encoder.*", "decoder.initial_state"] }, own),
      };
      const layers = range(shape.encoder_layers).map(String);
      const pattern = new RegExp(`^encoder\\.(embedding|layers\\.${layer}\\.|annotations)|initial_state`);
      return stack(layers.length > 1 && select("Layer", layers, layer, openLayer), cards(context, pattern));
    });
  }

  let playing = null;
  async function play() {
    const run = (playing = playing ? null : Symbol());
    player.textContent = playing ? "Pause" : "Play";
    for (
      let step = state.step === target.length - 1 ? 0 : state.step + 1;
      run && playing === run && !signal.aborted;
      step++
    ) {
      await Promise.all([go(step), new Promise((resolve) => setTimeout(resolve, PACE))]);
      if (step >= target.length - 1 && playing === run) play();
    }
  }

  const player = button("Play", play, { class: "primary" });
  const scrubber = slider("Step", target.length - 1, 0, go);
  const onToggle = ({ target: { open } }) =>
    open ? openLayer(Math.max(0, Math.min(state.layer, shape.encoder_layers - 1))) : remember({ layer: -1 });
  const {
    "encoder.annotations": annotations,
    "decoder.initial_state": first,
    "decoder.state": states,
  } = sentence.tensors;
  const width = room(2);
  go(state.step);
  return stack(
    h(
      "div",
      { class: "card row player" },
      player,
      button("Back", () => go(state.step - 1)),
      button("Next", () => go(state.step + 1)),
      scrubber,
      position,
    ),
    diagram,
    h(
      "details",
      { open: state.layer >= 0, ontoggle: onToggle },
      h("summary", null, "Inside the encoder, and the hand-over"),
      encoder,
    ),
    detail,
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
      statePath({ title: "The decoder's path", labels: ["hand-over", ...target], states: [first, ...states], width }),
    ),
  );
}
