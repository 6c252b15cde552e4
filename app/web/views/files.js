// Files, dropped or chosen, and translated one after another. Their list lies outside all that is redrawn.

import { translateFile } from "../core/api.js";
import { button } from "../core/controls.js";
import { element, h, save } from "../core/dom.js";

const MOST_LINES = 100; // that the service lists

let queue = Promise.resolve();

function warnings({ leftOut, truncated }) {
  const lines = `${leftOut.length > 1 ? "lines" : "line"} ${leftOut.join(", ")}`;
  const more = leftOut.length >= MOST_LINES ? ", and perhaps more" : "";
  return [
    leftOut.length > 0 && `Not translated, as that would break the file: ${lines}${more}.`,
    truncated && "A length limit cut at least one sentence short.",
  ].filter(Boolean);
}

/** Otherwise `fetch` would fail as if the service were down. */
async function checkReadable(file) {
  const reader = file.stream().getReader();
  await reader.read().catch(() => {
    throw new Error("This cannot be read. It is a folder, or a file that changed after you chose it.");
  });
  await reader.cancel();
}

function enqueue(file, choices) {
  const [status, actions] = [h("div", { role: "status" }), h("span", { class: "row" })];
  const row = h("li", null, h("b", { dir: "auto" }, file.name), status, actions);
  const action = (label, onclick) => button(label, onclick, { "aria-label": `${label} ${file.name}` });
  const dismiss = action("Dismiss", () => {
    row.remove();
    element("choose").focus({ preventScroll: true });
  });
  const problem = (text) => h("p", { class: "problem" }, text);

  function tell(message, ...buttons) {
    const hadFocus = actions.contains(document.activeElement);
    status.replaceChildren(...message);
    actions.replaceChildren(...buttons);
    if (hadFocus) buttons[0].focus({ preventScroll: true });
  }

  function start() {
    const controller = new AbortController();
    const { signal } = controller;
    const fail = (message) => tell([message], action("Retry", start), dismiss);
    const cancel = action("Cancel", () => {
      controller.abort();
      fail("Cancelled.");
    });
    const askOptions = choices();
    tell(["Waiting…"], cancel);
    queue = queue.then(async () => {
      if (signal.aborted) return;
      status.replaceChildren(h("progress", { "aria-hidden": "true" }), "Translating…");
      try {
        await checkReadable(file);
        const reply = await translateFile(file, await askOptions(signal), signal);
        const keep = () => save(reply.blob, reply.name);
        keep(); // a browser may hold back a download that no click began, hence the button
        tell([`Saved as ${reply.name}.`, ...warnings(reply).map(problem)], action("Save again", keep), dismiss);
      } catch (error) {
        if (!signal.aborted) fail(problem(error.message));
      }
    });
  }

  element("files").append(row);
  start();
}

/** `choices()` notes what is chosen now, and returns a function that makes a request's options of it. */
export function takeFiles(choices) {
  function take(files) {
    for (const file of files) enqueue(file, choices);
    element("files").scrollIntoView({ block: "nearest" });
  }
  const picker = element("picker");
  element("choose").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    take(picker.files);
    picker.value = ""; // so that the same file can be chosen again
  });

  const invite = (isOn) => (element("invitation").hidden = !isOn);
  for (const type of ["dragenter", "dragover", "drop"])
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return; // dragged text is the browser's to handle
      event.preventDefault();
      invite(type !== "drop");
      if (type === "drop") take(event.dataTransfer.files);
    });
  addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || invite(false));
  addEventListener("pointermove", () => invite(false)); // none comes during a drag, so it is over
}
