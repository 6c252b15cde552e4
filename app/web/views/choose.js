// Pick another token at one step, and let the model go on from there.

import { button, stepButton } from "../core/controls.js";
import { card, h, note, percent, stack } from "../core/dom.js";
import { panel } from "../core/panels.js";
import { state, update } from "../core/state.js";
import { idsOf, spelt } from "../core/tokens.js";
import { traceOther, traceShown } from "../core/traces.js";
import { beforeAndAfter } from "./edit.js";

async function candidates(context, picks, signal) {
  const [before, changed] = await Promise.all([
    traceShown(context, {}, signal),
    picks.length > 0 && traceOther(context, { prefix_ids: picks.at(-1).split(",").map(Number) }, signal),
  ]);
  const after = changed || before;
  const pick = (step, id) =>
    update({ prefix: [...picks, [...idsOf(after.target_tokens).slice(0, step), id]].join(";") });
  const steps = after.target_tokens.map((token, step) =>
    h(
      "div",
      { role: "group", "aria-label": `Step ${step}` },
      (token.top.some(({ id }) => id === token.id) ? token.top : [...token.top, token]).map((choice) =>
        button(
          [
            h("span", { class: "word" }, spelt([choice.text], after)),
            h("small", null, percent(Math.exp(choice.logprob))),
          ],
          () => pick(step, choice.id),
          { "aria-pressed": String(choice.id === token.id), "data-key": `${step}-${choice.id}` },
        ),
      ),
    ),
  );
  return stack(
    changed && beforeAndAfter(before, after),
    card("The five likeliest tokens at each step", h("div", { class: "choices" }, steps)),
  );
}

export function choose(context) {
  const picks = state.prefix.split(";").filter(Boolean);
  const keep = (count) => update({ prefix: picks.slice(0, count).join(";") });
  return [
    h(
      "div",
      { class: "row" },
      stepButton("Undo", picks.length > 0, () => keep(-1)),
      stepButton("Undo all", picks.length > 0, () => keep(0)),
      note("Pick another token at any step, and the model goes on from there."),
    ),
    panel((signal) => candidates(context, picks, signal)),
  ];
}
