// One card for each trace point: its formula, its values, and on a click the operands of any number.

import { button, meter, select } from "../core/controls.js";
import { fixed, h, note, range, sum } from "../core/dom.js";
import { show } from "../core/panels.js";
import { remember, state } from "../core/state.js";
import { axisLabels, spelt } from "../core/tokens.js";
import { scaleOf, strip } from "../figures/vectors.js";
import { operands } from "./operands.js";

const SHOWN = 5;

/** The axis that a card's rows run over, if a step has more than one row. */
const rowAxis = ({ axes }) => axes.filter((axis) => axis !== "step").at(-2);

/** Reads a trace at one step. A point with both heads and queries is read in one head. */
function lookUp({ points, sentence, step, head }, point, row) {
  const named = (name) => points.find((each) => each.name === name);

  function rowsOf(name, inHead = head) {
    const [{ axes }, tensor] = [named(name), sentence.tensors[name]];
    if (!tensor) throw Object.assign(new Error(`This trace does not hold ${name}.`), { isFinal: true });
    const own = { step: tensor[step], head: tensor[inHead] }[axes[0]] ?? tensor;
    // The steps to come are padding, and took no part.
    if (axes.at(-1) === "target") return own.map((values) => values.slice(0, step + 1));
    return Array.isArray(own[0]) ? own : [own];
  }
  const now = (name, position = row) => rowsOf(name)[rowAxis(named(name)) ? position : 0];

  // As `now`, but a state that this very step or position has yet to make is taken from the one before.
  function before(name) {
    const input = named(name);
    if (points.indexOf(input) < points.indexOf(point)) return now(name);
    if (!input.direction) return sentence.tensors[name][step - 1] ?? sentence.tensors["decoder.initial_state"];
    return now(name, row + (input.direction === "backward" ? 1 : -1)) ?? Array(point.size).fill(0);
  }
  return { now, before, rowsOf };
}

export function frame(point, shape, ...children) {
  return h(
    "section",
    { class: "card point", "data-point": point.name },
    h(
      "div",
      { class: "bar" },
      h("h3", null, point.stage && h("span", { class: "badge" }, point.stage), point.name),
      h("code", { class: "note" }, shape),
    ),
    h(
      "p",
      { class: "formula" },
      point.formula
        .replaceAll(" * ", " × ")
        .split(/_(\w)\b/)
        .map((part, place) => (place % 2 ? h("sub", null, part) : part)),
    ),
    note(point.meaning),
    children,
  );
}

/** Some of the registry's formulas name only the matrices of a layer, though its sheet adds the biases too. */
const hasUnsaidBias = (point, { tensors }) =>
  /\b[WU]/.test(point.formula) &&
  !/\+ b(_\w)?\b/.test(point.formula) &&
  point.weights.some((name) => `${name}.bias` in tensors);

const openNumbers = () => state.number.split(",").filter(Boolean);
let lastWritten = "";

/** Whether the open sheets came with a link, and not from clicks here. It says so once. */
export function cameByLink() {
  const isNew = state.number && state.number !== lastWritten;
  lastWritten = state.number;
  return isNew;
}

/** The point whose sheet was opened last. */
export const lastOpened = () => openNumbers().at(-1)?.split(":")[0];

/** The chosen number of a point, as [row, unit], if the link names one. */
function chosenIn(point) {
  const own = openNumbers().find((each) => each.startsWith(`${point.name}:`));
  return own?.split(":").slice(1).map(Number);
}

/** Each point has at most one open sheet. With no `place`, it is shut. */
function choose(point, place) {
  if (String(place) === String(chosenIn(point))) return;
  const others = openNumbers().filter((each) => !each.startsWith(`${point.name}:`));
  lastWritten = [...others, ...(place ? [[point.name, ...place].join(":")] : [])].join(",");
  remember({ number: lastWritten });
}

function explain(element, context, point, [row, unit], title) {
  choose(point, [row, unit]);
  const given = {
    ...context,
    ...lookUp(context, point, row),
    point,
    row,
    unit,
    title,
    labels: axisLabels(context.sentence, context.model),
  };
  show(element, (signal) => operands(given, signal));
}

export function pointCard(context, point) {
  const labels = { ...axisLabels(context.sentence, context.model), head: range(point.heads ?? 0) };
  const matrix = lookUp(context, point, 0).rowsOf(point.name);
  const [down, tokens] = [rowAxis(point), labels[point.axes.at(-1)]];
  const [numbers, working] = [h("div"), h("div")];

  function list(row, unit) {
    const first = tokens ? 0 : SHOWN * Math.floor((unit ?? 0) / SHOWN);
    const values = matrix[row].slice(first, tokens ? undefined : first + SHOWN);
    const buttons = values.map((value, place) =>
      button(
        [tokens && h("span", { class: "note" }, `${tokens[place]} `), fixed(value)],
        () => (first + place === unit ? shut(row) : pick(row, first + place)),
        {
          class: "number",
          "data-key": `${point.name}:${first + place}`,
          "data-value": value,
          "aria-pressed": String(first + place === unit),
        },
      ),
    );
    const rows =
      down &&
      select(down === "head" ? "head" : "at", labels[down], row, (other) =>
        unit === undefined ? list(other) : pick(other, unit),
      );
    const more = !tokens && matrix[row].length > SHOWN;
    const next =
      more &&
      button("…", () => pick(row, first + SHOWN < matrix[row].length ? first + SHOWN : 0), {
        "aria-label": "Next units",
        "data-key": `${point.name}:next`,
      });
    show(numbers, () => h("div", { class: "numbers" }, rows, buttons, next));
  }

  function pick(row, unit) {
    list(row, unit);
    explain(working, context, point, [row, unit], tokens ? tokens[unit] : `unit ${unit}`);
  }

  function shut(row) {
    choose(point);
    list(row);
    show(working, () => null);
  }

  const attention = context.sentence.attention?.[context.step];
  const chosen = chosenIn(point);
  if (chosen && matrix[chosen[0]]?.[chosen[1]] !== undefined) pick(...chosen);
  else if (point.stage && attention && matrix.length > 1) list(attention.indexOf(Math.max(...attention)));
  else list(down === "head" ? Math.max(0, context.head) : down === "input" ? point.prefix : 0);
  const shape = matrix.length > 1 ? `${matrix.length} × ${matrix[0].length}` : String(matrix[0].length);
  const biases = hasUnsaidBias(point, context.model) && note("The formula leaves out the biases, which are added too.");
  return frame(
    point,
    shape,
    biases,
    strip(matrix, point.bounds?.[1] ?? scaleOf(matrix), point.name, pick),
    numbers,
    working,
  );
}

function toProbability(sheet, logit, logits) {
  const scores = logits.map((each) => each ?? -Infinity);
  const best = sheet.write(
    "the best logit",
    scores.reduce((a, b) => Math.max(a, b)),
  );
  const own = sheet.write("exp(logit − best)", Math.exp(logit - best));
  const all = sheet.write("the same, summed over all tokens", sum(scores.map((score) => Math.exp(score - best))));
  sheet.write("its probability, in per cent", (100 * own) / all, "outcome");
}

/** The logits are too many to draw, so this lists the best tokens: `context.best`, if a memory changed the trace's. */
export function bestWordsCard(context, point) {
  const working = h("div");
  const written = context.sentence.target_tokens[context.step];
  const top = context.best ?? (written.top?.length ? written.top : [written]);
  const label = (token) => spelt([token.text], context.sentence);
  const goOn = async (sheet, logit) => toProbability(sheet, logit, await context.logits(sheet.signal));
  const pick = (token) =>
    explain(working, { ...context, goOn }, point, [0, token.id], `The logit of “${label(token)}”`);
  const chosen = top.find((token) => token.id === chosenIn(point)?.[1]);
  if (chosen) pick(chosen);
  const rows = top.map((token) => [button(label(token), () => pick(token)), Math.exp(token.logprob)]);
  return frame(point, String(point.size), meter(rows), working);
}
