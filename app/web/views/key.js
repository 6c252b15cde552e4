// The form for the service's API key. It stays until a key is accepted.

import { useKey } from "../core/api.js";
import { element } from "../core/dom.js";
import { refreshCatalogue } from "../core/models.js";

export function takeKey(onaccepted) {
  const form = element("key");
  const status = form.querySelector("[role=status]");
  addEventListener("keyneeded", () => (form.hidden = false));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      useKey(form.elements.key.value.trim());
      await refreshCatalogue();
    } catch (error) {
      status.textContent = error.message;
      return form.elements.key.select();
    }
    form.reset();
    status.textContent = "";
    form.hidden = true;
    element("text").focus();
    onaccepted();
  });
}
