// A Transformer at one step. The step's residual stream runs from left to right, with one layer opened:
// its cross-attention comes down from the encoder's output, and its self-attention up from the steps so far.

import { roving } from "../core/controls.js";
import { percent, s, shortened, sum, svg, textWidths } from "../core/dom.js";
import { layerOf, weightsOf } from "../core/heads.js";
import { axisLabels } from "../core/tokens.js";
import { figure } from "./figure.js";
import { PANE, arrow, pane } from "./panes.js";
import { scaleOf } from "./vectors.js";

const LEFT = 104;
const ROWS = { input: 16, encoder: 46, cross: 82, stream: 196, own: 306, values: 334, read: 368 };
const [SHUT, OPEN] = [54, 104]; // the least room for a layer, and for a sub-layer of the open one

/** The stream where it starts, after each layer, and after each sub-layer of the open one. */
function streamsOf(points, layer) {
  const all = points.filter(({ axes, operation }) => axes[0] === "step" && ["place", "residual"].includes(operation));
  const layers = all.map(({ name }) => layerOf(name));
  return all.filter((_, place) => layers[place] === layer || layers[place] !== layers[place + 1]);
}

function partsOf(points, layer) {
  const named = (name) => points.find((point) => point.name === name);
  const sums = points.filter(
    ({ name, axes, operation }) => operation === "head_sums" && axes[0] === "step" && layerOf(name) === layer,
  );
  const [[own, values], [cross, crossValues]] = sums.map(({ inputs }) => inputs.map(named));
  return { own, values, cross, encoded: named(crossValues.inputs[0]) };
}

function draw({ sentence, points, model, step, layer, head, width, onpick }) {
  const whole = axisLabels(sentence, model);
  const labels = Object.fromEntries(Object.entries(whole).map(([axis, texts]) => [axis, shortened(texts)]));
  const { own, values, cross, encoded } = partsOf(points, layer);
  const streams = streamsOf(points, layer).map(({ name }) => ({ name, layer: layerOf(name) }));
  const [reads, writes] = [`“${labels.target[step]}”`, `“${labels.step[step]}”`];
  const rooms = streams.map((each) => (each.layer === layer ? OPEN : SHUT));
  const tail = Math.max(...textWidths(labels.step)) + 64;
  const narrowest = (texts) => textWidths(texts).map((own) => Math.max(40, own + 8));
  const [across, along] = [narrowest(labels.input), narrowest(labels.target)];
  const span = Math.max(width - LEFT, sum(across), sum(along), sum(rooms) + tail);
  const spread = (widths, room) =>
    widths.map((own, place) => LEFT + ((sum(widths.slice(0, place)) + own / 2) * room) / sum(widths));
  const [inputX, stepX, streamX] = [spread(across, span), spread(along, span), spread(rooms, span - tail)];
  const xOf = (point) => streamX[streams.findIndex(({ name }) => name === point.name.replace(/\w+$/, "stream"))];

  const side = (text, y) => s("text", { class: "soft", x: 0, y: y + 4 }, text);
  const centred = (text, x, y, attributes) => s("text", { x, y, "text-anchor": "middle", ...attributes }, text);
  const scaled = (vector, x, y) => pane(vector, x, y, scaleOf([vector]));
  const flow = (weights, xs, row, [from, to], end) =>
    weights.map((weight, j) => [
      centred(percent(weight), xs[j], row, { class: "soft", "data-value": weight }),
      weight > 0.005 &&
        s("path", {
          class: "link",
          d: `M${xs[j]} ${from}C${xs[j]} ${(from + to) / 2} ${end} ${(from + to) / 2} ${end} ${to}`,
          "stroke-width": 0.6 + 6 * weight,
          "stroke-opacity": 0.12 + 0.85 * weight,
        }),
    ]);
  const pickable = (label, key, changes, dim, ...children) =>
    s(
      "g",
      {
        class: dim ? "pick future" : "pick",
        role: "button",
        "aria-label": label,
        "data-key": key,
        onclick: () => onpick(changes),
      },
      children,
    );

  const stream = streams.map(({ name, layer: its }, place) => {
    const x = streamX[place];
    const sublayer = name.split(".").at(-2).replace("_", "-");
    // Each label lies on the side that no attention comes from.
    const y = ROWS.stream + (its === layer && x === xOf(own) ? -22 : 30);
    const parts = [
      place > 0 && arrow(streamX[place - 1], x, ROWS.stream),
      scaled(sentence.tensors[name][step], x, ROWS.stream),
      centred(its < 0 ? reads : its === layer ? sublayer : `layer ${its}`, x, y, { class: its >= 0 && "soft" }),
    ];
    return its < 0 || its === layer
      ? parts
      : pickable(`Open layer ${its}`, `layer-${its}`, { depth: its }, false, parts);
  });
  const opened = streamX.filter((_, place) => streams[place].layer === layer);
  const box = { x: opened[0] - 50, y: ROWS.stream - 40, width: opened.at(-1) - opened[0] + 100, height: 80, rx: 9 };
  const steps = labels.target.map((token, i) =>
    pickable(
      `Step ${i}: ${labels.step[i]}`,
      `step-${i}`,
      { step: i },
      i > step,
      scaled(sentence.tensors[values.name][i], stepX[i], ROWS.values),
      centred(token, stepX[i], ROWS.read, { class: i === step && "lit" }),
    ),
  );
  const crossing = weightsOf(sentence, cross, head)[step];
  const looking = weightsOf(sentence, own, head)[step].slice(0, step + 1);
  const drawing = svg(
    LEFT + span,
    ROWS.read + 10,
    "The network",
    side("encoder's output", ROWS.encoder),
    side("cross-attention", ROWS.cross - 4),
    side("residual stream", ROWS.stream),
    side("self-attention", ROWS.own - 4),
    side("values", ROWS.values),
    side("tokens read", ROWS.read - 4),
    sentence.tensors[encoded.name].map((vector, j) => [
      centred(labels.input[j], inputX[j], ROWS.input, { class: j < cross.prefix && "soft" }),
      scaled(vector, inputX[j], ROWS.encoder),
    ]),
    s("rect", { class: "ring", ...box }),
    centred(`layer ${layer}`, opened.at(-1), ROWS.stream - 22, { class: "lit" }),
    flow(crossing, inputX, ROWS.cross, [ROWS.cross + 10, ROWS.stream - PANE / 2 - 3], xOf(cross)),
    flow(looking, stepX, ROWS.own, [ROWS.own - 17, ROWS.stream + PANE / 2 + 3], xOf(own)),
    roving(s("g", null, stream)),
    arrow(streamX.at(-1), streamX.at(-1) + 58, ROWS.stream),
    s("text", { class: "lit", x: streamX.at(-1) + 48, y: ROWS.stream + 4 }, writes),
    roving(s("g", null, steps)),
  );
  const about = [
    `Attention is ${head < 0 ? "the mean of the heads" : `that of head ${head}`} in layer ${layer}; click another layer to open it. `,
    "Each pane is a real vector's first 16 units, on its own scale: blue above zero, amber below. ",
    cross.prefix > 0 && "Tokens in brackets are the task's prefix, which the model reads before your text.",
  ];
  const table = [
    ["attention", "token", "weight"],
    ...crossing.map((weight, j) => ["cross", whole.input[j], weight]),
    ...looking.map((weight, i) => ["self", whole.target[i], weight]),
  ];
  const element = figure({ title: "The network", about, drawing, table });
  requestAnimationFrame(() => drawing.parentElement.scrollTo(xOf(cross) - width / 2, 0));
  return element;
}

export const transformerDiagram = {
  needs: (points, layer) => [...streamsOf(points, layer), ...Object.values(partsOf(points, layer))],
  draw,
};
