// A sequence of states, drawn on its two principal components.

import { percent, range, s, shortened, sum, svg, textWidths } from "../core/dom.js";
import { figure, matrixTable } from "./figure.js";

const dot = (a, b) => sum(a.map((value, index) => value * b[index]));

/** Power iteration on the Gram matrix, which is small: there are far fewer states than units. */
function principalComponents(states) {
  const mean = states[0].map((_, unit) => sum(states.map((state) => state[unit])) / states.length);
  const centred = states.map((state) => state.map((value, unit) => value - mean[unit]));
  let gram = centred.map((a) => centred.map((b) => dot(a, b)));
  const variance = sum(gram.map((row, index) => row[index])) || 1;
  return range(2).map(() => {
    let [vector, size] = [states.map((_, index) => Math.sin(index + 1)), 0];
    for (let round = 0; round < 200; round++) {
      const next = gram.map((row) => dot(row, vector));
      size = Math.hypot(...next);
      vector = next.map((value) => value / (size || 1));
    }
    gram = gram.map((row, i) => row.map((value, j) => value - size * vector[i] * vector[j]));
    return { places: vector.map((value) => value * Math.sqrt(size)), share: size / variance };
  });
}

export function statePath({ title, labels, states, width }) {
  const height = 340;
  const components = principalComponents(states);
  const [xs, ys] = components.map(({ places }, axis) => {
    const [low, high] = [Math.min(...places), Math.max(...places)];
    return places.map((value) => 30 + ((value - low) / (high - low || 1)) * ((axis ? height : width) - 60));
  });
  // A label is left to its dot's tooltip where it would cover another.
  const names = shortened(labels);
  const widths = textWidths(names);
  const shown = [];
  for (const i of labels.keys()) {
    if (shown.every((j) => Math.abs(ys[i] - ys[j]) > 13 || Math.abs(xs[i] - xs[j]) > (widths[i] + widths[j]) / 2 + 2))
      shown.push(i);
  }
  const drawing = svg(
    width,
    height,
    title,
    s("polyline", { class: "link", points: xs.map((x, i) => `${x},${ys[i]}`).join(" "), "stroke-opacity": 0.35 }),
    xs.map((cx, i) =>
      s("circle", { class: i ? "high" : "low", cx, cy: ys[i], r: i ? 4 : 6 }, s("title", null, labels[i])),
    ),
    shown.map((i) =>
      s(
        "text",
        { x: Math.max(widths[i] / 2, Math.min(width - widths[i] / 2, xs[i])), y: ys[i] - 9, "text-anchor": "middle" },
        names[i],
      ),
    ),
  );
  const about = `From the amber dot on. These two axes hold ${percent(components[0].share + components[1].share)} of the variance.`;
  const places = labels.map((_, i) => components.map((component) => component.places[i]));
  return figure({ title, about, drawing, table: matrixTable(labels, ["first component", "second component"], places) });
}
