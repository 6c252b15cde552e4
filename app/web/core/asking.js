// The ways in which a user puts a question: by a word of a sentence, or by typing.

import { button } from "./controls.js";
import { h } from "./dom.js";
import { state, update } from "./state.js";

let drafts = {}; // what is typed and not yet sent outlasts a redraw

/** A labelled row of buttons, of which the one at `chosen` is on. */
export const wordRow = (title, labels, chosen, onpick, ...after) =>
  h(
    "div",
    { class: "words", role: "group", "aria-label": title },
    h("span", { class: "eyebrow" }, title),
    labels.map((label, place) =>
      button(label, () => onpick(place), {
        class: "word",
        "aria-pressed": String(place === chosen),
        "data-key": `${title} ${place}`,
      }),
    ),
    after,
  );

/** A form for some texts of the state. `fields` maps their names to labels, and `blank` stands in for an empty one. */
export function typed(fields, action, { blank = "", alongside } = {}) {
  const inputs = Object.keys(fields).map((name) => {
    const key = JSON.stringify([name, state[name], blank]);
    return h("input", {
      name,
      value: drafts[key] ?? (state[name] || blank),
      "data-key": key,
      class: "word",
      oninput: ({ target }) => (drafts[key] = target.value),
    });
  });
  function onsubmit(event) {
    event.preventDefault();
    drafts = {};
    update({
      ...alongside,
      ...Object.fromEntries(inputs.map(({ name, value }) => [name, value.toWellFormed().trim()])),
    });
  }
  return h(
    "form",
    { class: "row grow", onsubmit },
    inputs.map((input) => h("label", { class: "grow" }, fields[input.name], input)),
    h("button", { "data-key": action }, action),
  );
}
