// A panel is a part of the page that waits, fails and is tried again by itself.

import { button } from "./controls.js";
import { h, note } from "./dom.js";
import { isHeld, keepPlace } from "./place.js";

const GRACE = 200; // milliseconds for which a panel waits for those inside it, so that the page does not jump
const [RETRY_PAUSE, HELD_PAUSE] = [3000, 50];

const fillings = new WeakMap();

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const panelsIn = (node) => [...node.querySelectorAll("[data-panel]")];
const cancel = (panel) => fillings.get(panel)?.controller.abort();

/** An error that `isFinal` would come again, and one that `isPassing` is tried again unasked. */
function failure(error, retry, signal) {
  if (error.isFinal) return note(error.message);
  if (error.isPassing) setTimeout(() => signal.aborted || retry(), RETRY_PAUSE);
  return h(
    "div",
    { class: "error" },
    h("p", { role: "alert" }, error.message),
    button("Try again", () => retry()),
  );
}

async function fill(element, build, retry, signal) {
  let content;
  try {
    content = await build(signal);
  } catch (error) {
    content = failure(error, retry, signal);
  }
  const inner = content instanceof Element ? [content, ...panelsIn(content)].filter((each) => fillings.has(each)) : [];
  if (signal.aborted) return inner.forEach(cancel);
  signal.addEventListener("abort", () => element.contains(content) || inner.forEach(cancel));
  if (inner.length) await Promise.race([Promise.all(inner.map((each) => fillings.get(each).done)), pause(GRACE)]);
  if (signal.aborted) return;
  if (isHeld(element)) {
    while (isHeld(element) && !signal.aborted) await pause(HELD_PAUSE);
    return signal.aborted || show(element, build, retry); // the user has chosen something meanwhile
  }
  if (content !== element.firstChild) {
    panelsIn(element).forEach(cancel);
    keepPlace(element, () => element.replaceChildren(content || ""));
  }
  element.removeAttribute("aria-busy");
}

/**
 * Fill an element with what `build(signal)` makes, or with its error and a way to try again.
 * A newer call cancels an older one, so a slow reply never wins.
 */
export function show(element, build, retry = () => show(element, build)) {
  cancel(element);
  const filling = { controller: new AbortController() };
  fillings.set(element, filling);
  element.dataset.panel = "";
  element.ariaBusy = "true";
  return (filling.done = fill(element, build, retry, filling.controller.signal));
}

/** A new element that `show` fills. */
export function panel(build) {
  const element = h("div");
  show(element, build);
  return element;
}

export const isBusy = () => Boolean(document.querySelector("[aria-busy]"));

export async function settled() {
  do await pause(HELD_PAUSE);
  while (isBusy());
}
