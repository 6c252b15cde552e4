// Making, listing and deleting corrections. An open editor lies outside all that is redrawn, so its text is safe.

import { button } from "../core/controls.js";
import { correct, correctionsFor, examplesOf, forget, toTmx } from "../core/corrections.js";
import { element, h, note, save, stack } from "../core/dom.js";
import { show } from "../core/panels.js";
import { NEW_TRANSLATION, update } from "../core/state.js";

const editors = new Map();
let listed;

function editor(languages, source, translation, close) {
  const field = h(
    "textarea",
    { rows: 1, dir: "auto", lang: languages[1], "aria-label": "Your translation" },
    translation,
  );
  const problem = h("span", { role: "status", class: "warning" });
  function onsubmit(event) {
    event.preventDefault();
    try {
      correct(languages, source, field.value);
    } catch (error) {
      problem.textContent = error.message;
      return;
    }
    close();
    update(NEW_TRANSLATION);
  }
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) onsubmit(event);
  });
  return h(
    "form",
    { class: "card stack editor", onsubmit },
    note("Your translation of ", h("q", { class: "word", lang: languages[0] }, source)),
    field,
    h(
      "div",
      { class: "row" },
      h("button", { class: "primary" }, "Save"),
      button("Cancel", close),
      problem,
      note("It is kept in this browser, and similar sentences will follow it."),
    ),
  );
}

/** Each sentence has its own editor, so that opening one never replaces what was typed in another. */
export function openEditor(languages, source, translation) {
  const key = JSON.stringify([languages, source]);
  function close() {
    editors.get(key).remove();
    editors.delete(key);
    element("correct").focus();
  }
  if (!editors.has(key)) {
    editors.set(key, editor(languages, source, translation, close));
    element("editors").prepend(editors.get(key));
  }
  editors.get(key).querySelector("textarea").focus();
}

export const pairText = ({ source, target }, languages) =>
  [source, target].map((text, side) => h("span", { class: "word", dir: "auto", lang: languages[side] }, text));

export function listCorrections(languages) {
  const pairs = correctionsFor(languages);
  const panel = element("corrections");
  const key = JSON.stringify([languages, pairs, panel.open]);
  if (key === listed) return;
  listed = key;
  const [summary, list] = panel.children;
  panel.hidden = !pairs.length;
  panel.ontoggle = () => listCorrections(languages);
  summary.textContent = `Your corrections (${pairs.length.toLocaleString("en")})`;
  if (!panel.open) return;

  function remove({ source }) {
    forget(languages, source);
    update(NEW_TRANSLATION);
  }
  const row = (pair, place) =>
    h(
      "li",
      null,
      pairText(pair, languages),
      button("Delete", () => remove(pair), { "aria-label": `Delete ${pair.source}`, "data-key": `delete-${place}` }),
    );
  const sent = examplesOf(pairs).length;
  show(list, () =>
    stack(
      h(
        "div",
        { class: "bar" },
        note(
          "They are kept in this browser, and go to the service with each request. ",
          sent < pairs.length && `Only the newest ${sent.toLocaleString("en")} are followed; the download has all.`,
        ),
        button("Download as TMX", () => save(toTmx(languages, pairs), `corrections-${languages.join("-")}.tmx`)),
      ),
      h("ul", { class: "pairs scroll" }, pairs.toReversed().map(row)),
    ),
  );
}
