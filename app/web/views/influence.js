import { room } from "../core/dom.js";
import { labelsOf } from "../core/tokens.js";
import { heatMap } from "../figures/heatmap.js";

export function attentionMap(sentence, options) {
  const { source, target } = labelsOf(sentence);
  return heatMap({ rows: target, columns: source, values: sentence.attention, width: room(2), ...options });
}

export const influenceMap = (
  sentence,
  title,
  { high = Math.max(1e-6, ...sentence.influence.flat()), width = room(2) } = {},
) =>
  attentionMap(sentence, {
    title,
    about: "How far each prediction moves, in nats, when that source token is blanked.",
    values: sentence.influence,
    high,
    width,
  });
