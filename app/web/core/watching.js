// Models come, go and are trained while the page is open. The list is read again whenever that is likely to matter.

import { modelNameOf } from "./choices.js";
import { element } from "./dom.js";
import { catalogue, refreshCatalogue } from "./models.js";
import { isBusy } from "./panels.js";
import { state } from "./state.js";

const REFRESH = 3000; // milliseconds between looks, while a run may be in progress or the model is missing

export function watchModels(draw) {
  // A failed look changes nothing: the next request that the user needs will say what is wrong.
  const look = () =>
    refreshCatalogue().then(
      (hasChanged) => hasChanged && draw(),
      () => {},
    );
  for (const type of ["focus", "modelschanged"]) addEventListener(type, look);
  for (const type of ["pointerenter", "focus"]) element("model").addEventListener(type, look);

  setInterval(async () => {
    if (document.hidden || isBusy() || !element("key").hidden) return;
    const served = await catalogue().catch(() => null);
    const isMissing = served && !served.models.some(({ name }) => name === modelNameOf(state, served));
    if (isMissing || state.view === "training") look();
  }, REFRESH);
}
