import { range, s, sum, svg, textWidths } from "../core/dom.js";
import { figure } from "./figure.js";

const [LEFT, HEIGHT, BELOW] = [40, 200, 42];
const LOOKS = [
  ["link", "high"],
  ["link second dashed", "low"],
  ["link third", "ink"],
];

function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough);
}

/**
 * Up to three series over shared labels. A series is { name, values, bands?, look? }, with null for a gap.
 * A mark is { index, label, isChosen }, and points out one of the labels.
 */
export function lineChart({ title, about, axis, labels, series, marks = [], most = 0, width }) {
  const keys = textWidths(series.map(({ name }) => name)).map((own) => own + 50);
  const keyRows = LEFT + sum(keys) - 22 <= width ? 1 : series.length;
  const top = 12 + 18 * keyRows + (marks.length ? 14 : 0);
  const largest = Math.max(1e-6, most, ...series.flatMap((each) => [...each.values, ...(each.bands?.flat() ?? [])]));
  const step = roundStep(largest / 5);
  const ticks = range(Math.ceil(largest / step) + 1).map((index) => Number((index * step).toPrecision(6)));
  const x = (index) => LEFT + 14 + (labels.length > 1 ? index / (labels.length - 1) : 0.5) * (width - LEFT - 42);
  const y = (value) => top + HEIGHT * (1 - value / ticks.at(-1));
  const every = roundStep(Math.max(1, (labels.length * (Math.max(...textWidths(labels, 11.5)) + 8)) / (width - LEFT)));

  const drawn = series.map(({ name, values, bands, look }, place) => {
    const known = range(values.length).filter((index) => values[index] !== null);
    const points = (indexes, value) => indexes.map((index) => `${x(index)},${y(value(index))}`).join(" ");
    const [stroke, fill] = LOOKS[look ?? place];
    const [keyX, keyY] = keyRows > 1 ? [LEFT, 10 + 18 * place] : [LEFT + sum(keys.slice(0, place)), 10];
    return [
      bands &&
        s("polygon", {
          class: fill,
          "fill-opacity": 0.14,
          points: `${points(known, (index) => bands[index][0])} ${points(known.toReversed(), (index) => bands[index][1])}`,
        }),
      // A band needs two points, so a lone one gets a bar.
      bands &&
        known.length === 1 &&
        s("path", {
          class: stroke,
          "stroke-width": 2,
          "data-interval": name,
          d: bands[known[0]].map((end) => `M${x(known[0]) - 5} ${y(end)}h10m-5 0V${y(values[known[0]])}`).join(""),
        }),
      s("polyline", {
        class: stroke,
        "stroke-width": 2,
        points: points(known, (index) => values[index]),
        "data-series": name,
      }),
      known.length <= 60 &&
        known.map((index) =>
          s(
            "circle",
            { class: fill, cx: x(index), cy: y(values[index]), r: 3, "data-value": values[index] },
            s("title", null, `${name}, ${labels[index]}: ${Number(values[index].toPrecision(4))}`),
          ),
        ),
      s("path", { class: stroke, "stroke-width": 2, d: `M${keyX} ${keyY}h22` }),
      s("text", { x: keyX + 28, y: keyY + 4 }, name),
    ];
  });
  const chosen = marks.find(({ isChosen }) => isChosen);
  const marked = marks.map(({ index, label, isChosen }) => [
    s("path", {
      class: isChosen ? "ring" : "wire dashed",
      d: `M${x(index)} ${top - 2}V${top + HEIGHT}`,
      "data-mark": labels[index],
    }),
    (isChosen || !chosen || Math.abs(x(index) - x(chosen.index)) > 64) &&
      s(
        "text",
        { class: isChosen ? "lit" : "soft", x: Math.min(x(index), width - 34), y: top - 7, "text-anchor": "middle" },
        label,
      ),
  ]);
  const drawing = svg(
    width,
    top + HEIGHT + BELOW,
    title,
    ticks.map((tick) => [
      s("path", { class: "rule", d: `M${LEFT} ${y(tick)}H${width}` }),
      s("text", { class: "soft", x: LEFT - 6, y: y(tick) + 4, "text-anchor": "end" }, String(tick)),
    ]),
    labels.map(
      (label, index) =>
        (/^\d+$/.test(label) ? label : index + 1) % every === 0 &&
        s("text", { class: "soft", x: x(index), y: top + HEIGHT + 17, "text-anchor": "middle" }, label),
    ),
    s("text", { class: "soft", x: (LEFT + width) / 2, y: top + HEIGHT + 36, "text-anchor": "middle" }, axis),
    marked,
    drawn,
  );
  const rows = labels.map((label, index) => [label, ...series.map((each) => each.values[index] ?? null)]);
  return figure({ title, about, drawing, table: [[axis, ...series.map((each) => each.name)], ...rows] });
}
