// A recurrent network at one step.

import { roving } from "../core/controls.js";
import { percent, s, shortened, svg, textWidths } from "../core/dom.js";
import { labelsOf } from "../core/tokens.js";
import { figure, matrixTable } from "./figure.js";
import { PANE, arrow, pane } from "./panes.js";

const LEFT = 118;
const ROWS = { source: 16, forward: 46, backward: 86, weights: 122, context: 200, decoder: 276, target: 316 };

function draw({ sentence, model, step, width, onpick }) {
  const shape = model.config.architecture;
  const labels = labelsOf(sentence);
  const [source, target] = [shortened(labels.source), shortened(labels.target)];
  const { "encoder.annotations": annotations, "attention.context": contexts } = sentence.tensors;
  const states = [sentence.tensors["decoder.initial_state"], ...sentence.tensors["decoder.state"]];
  const narrowest = (texts) => Math.max(46, ...textWidths(texts).map((own) => own * 0.85));
  const span = Math.max(width - LEFT, source.length * narrowest(source), states.length * narrowest(target));
  const sourceX = (j) => LEFT + ((j + 0.5) * span) / source.length;
  const stateX = (i) => LEFT + ((i + 0.5) * span) / states.length;
  const here = stateX(step + 1);
  const foot = (shape.bidirectional ? ROWS.backward : ROWS.forward) + PANE / 2;
  const label = (text, y) => s("text", { class: "soft", x: 0, y: y + 4 }, text);

  const encoder = annotations.map((vector, j) => [
    s("text", { x: sourceX(j), y: ROWS.source, "text-anchor": "middle" }, source[j]),
    pane(vector.slice(0, shape.encoder_size), sourceX(j), ROWS.forward),
    j > 0 && arrow(sourceX(j - 1), sourceX(j), ROWS.forward),
    shape.bidirectional && [
      pane(vector.slice(shape.encoder_size), sourceX(j), ROWS.backward),
      j > 0 && arrow(sourceX(j), sourceX(j - 1), ROWS.backward),
    ],
  ]);
  const ends = source.map((_, j) => Number(j === source.length - 1 || (shape.bidirectional && j === 0)));
  const weights = sentence.attention?.[step];
  const flow = (weights ?? (contexts ? ends : [])).map((weight, j) => [
    weights &&
      s(
        "text",
        { class: "soft", x: sourceX(j), y: ROWS.weights, "text-anchor": "middle", "data-value": weight },
        percent(weight),
      ),
    weight > 0.005 &&
      s("path", {
        class: "link",
        d: `M${sourceX(j)} ${weights ? ROWS.weights + 10 : foot + 6}C${sourceX(j)} 168 ${here} 150 ${here} ${ROWS.context - PANE / 2 - 3}`,
        "stroke-width": 0.6 + 6 * weight,
        "stroke-opacity": 0.12 + 0.85 * weight,
      }),
  ]);
  const handing = shape.bidirectional ? sourceX(0) - PANE / 2 : sourceX(source.length - 1);
  const handOver = shape.bidirectional
    ? `M${handing} ${ROWS.backward}C${LEFT - 24} ${ROWS.backward} ${LEFT - 24} ${ROWS.decoder} ${stateX(0) - PANE / 2} ${ROWS.decoder}`
    : `M${handing} ${foot}C${handing} 250 ${stateX(0)} 200 ${stateX(0)} ${ROWS.decoder - PANE / 2}`;
  const decoder = target.map((token, i) =>
    s(
      "g",
      {
        class: i > step ? "pick future" : "pick",
        role: "button",
        "aria-label": `Step ${i}: ${token}`,
        "data-key": `step-${i}`,
        onclick: () => onpick({ step: i }),
      },
      arrow(stateX(i), stateX(i + 1), ROWS.decoder),
      pane(states[i + 1], stateX(i + 1), ROWS.decoder),
      s("text", { x: stateX(i + 1), y: ROWS.target, "text-anchor": "middle", class: i === step && "lit" }, token),
    ),
  );
  const drawing = svg(
    LEFT + span,
    ROWS.target + 10,
    "The network",
    label("encoder →", ROWS.forward),
    shape.bidirectional && label("encoder ←", ROWS.backward),
    weights && label("attention", ROWS.weights - 4),
    contexts && label(weights ? "context" : "fixed context", ROWS.context),
    label("decoder", ROWS.decoder),
    s("path", { class: "wire dashed", d: handOver }),
    encoder,
    flow,
    contexts && [
      pane(contexts[step], here, ROWS.context),
      s("path", { class: "link", "stroke-width": 3, d: `M${here} ${ROWS.context + 17}V${ROWS.decoder - 21}` }),
    ],
    pane(states[0], stateX(0), ROWS.decoder),
    s("text", { class: "soft", x: stateX(0), y: ROWS.target, "text-anchor": "middle" }, "hand-over"),
    roving(s("g", null, decoder)),
    s("rect", { class: "ring", x: here - 18, y: ROWS.decoder - 18, width: 36, height: 36, rx: 5 }),
  );
  const about = "Each pane is a real vector's first 16 units: blue above zero, amber below.";
  const element = figure({
    title: "The network",
    about,
    drawing,
    table: matrixTable([labels.target[step]], labels.source, [weights ?? ends]),
  });
  requestAnimationFrame(() => drawing.parentElement.scrollTo(here < width * 0.7 ? 0 : here - width / 2, 0));
  return element;
}

const DRAWN = ["encoder.annotations", "decoder.initial_state", "attention.context", "decoder.state"];

export const recurrentDiagram = { needs: (points) => points.filter(({ name }) => DRAWN.includes(name)), draw };
