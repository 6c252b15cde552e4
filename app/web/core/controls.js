import { h, percent } from "./dom.js";
import { state, update } from "./state.js";

export const button = (label, onclick, attributes) =>
  h("button", { type: "button", "data-key": typeof label === "string" && label, onclick, ...attributes }, label);

/** A button that keeps the focus when there is nothing left for it to do, as a disabled one would not. */
export const stepButton = (label, isPossible, onclick) =>
  button(label, () => isPossible && onclick(), { "aria-disabled": !isPossible && "true" });

/** Buttons of which one is on. `choices` maps each value of `state[name]` to its label. */
export const toggle = (name, choices, { value = state[name], disabled = false, onchange = update } = {}) =>
  h(
    "div",
    { class: "switch", role: "group", "aria-label": name },
    Object.entries(choices).map(([choice, label]) =>
      button(label, () => onchange({ [name]: choice }), { "aria-pressed": String(choice === value), disabled }),
    ),
  );

export const select = (label, choices, chosen, onchange) =>
  h(
    "label",
    null,
    label,
    h(
      "select",
      { "data-key": label, "aria-label": label, onchange: (event) => onchange(event.target.selectedIndex) },
      choices.map((choice, index) => h("option", { selected: index === chosen }, choice)),
    ),
  );

export const slider = (label, last, value, oninput) =>
  h("input", {
    type: "range",
    class: "grow",
    "aria-label": label,
    "data-key": label,
    max: last,
    value,
    oninput: (event) => oninput(event.target.valueAsNumber),
  });

export const track = (share) => h("span", { class: "track" }, h("i", { "--share": share }));

export const meter = (rows) =>
  h(
    "div",
    { class: "meter" },
    rows.map(([label, share]) => [
      h("span", { class: "word" }, label),
      track(share),
      h("span", { class: "number" }, percent(share)),
    ]),
  );

/** Make a group of `.pick` items one tab stop: arrows move within it, and Enter or Space clicks. */
export function roving(group) {
  const items = [...group.querySelectorAll(".pick")];
  items.forEach((item, index) => item.setAttribute("tabindex", index ? -1 : 0));
  group.addEventListener("keydown", (event) => {
    const move = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (!items.includes(event.target) || !(move || event.key === "Enter" || event.key === " ")) return;
    event.preventDefault();
    if (move) items[items.indexOf(event.target) + move]?.focus();
    else event.target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  });
  return group;
}
