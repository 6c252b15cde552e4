// The tree of a beam search, and the ranking of what it finished.

import { button } from "../core/controls.js";
import { card, fixed, h, note, stack } from "../core/dom.js";
import { NEW_TRANSLATION, update } from "../core/state.js";
import { sameTokens, slice, spelt } from "../core/tokens.js";
import { END, traceOther } from "../core/traces.js";
import { beamTree } from "../figures/tree.js";

const TREE_BEAM = 4;
const TITLES = ["Translation", "Total", "Tokens", "Per token", ""];

/** Best first, as the search ranks them: by log-probability per token, and those that the length limit cut last. */
function finishedPaths(tree) {
  const placesTo = (step, place) => (step < 0 ? [] : [...placesTo(step - 1, tree[step][place].parent), place]);
  const paths = tree.flatMap((nodes, last) =>
    nodes.flatMap(({ fate, logprob, id }, place) => {
      if (fate !== "finished") return [];
      const places = placesTo(last, place);
      const tokens = places.map((own, step) => tree[step][own]);
      return { places, tokens, logprob, score: logprob / tokens.length, isCut: id > END };
    }),
  );
  return paths.sort((a, b) => a.isCut - b.isCut || b.score - a.score);
}

function parting([winner, runnerUp], label) {
  if (!runnerUp) return null;
  const step = winner.places.findIndex((place, each) => place !== runnerUp.places[each]);
  const [one, other] = [winner, runnerUp].map(({ tokens }) => label(tokens[step]));
  return h("p", null, `The winner parts from the runner-up at step ${step}, with “${one}” against “${other}”.`);
}

export async function beam(context, signal) {
  const { request, sentence } = context;
  const width = request.beam > 1 ? request.beam : TREE_BEAM;
  // In the precision of the translation above, so that with its beam this is the very search that made it.
  const found = await traceOther(
    context,
    { beam: width, alternatives: width - 1, top: 0, precision: undefined },
    signal,
  );
  const paths = finishedPaths(found.tree);
  const label = ({ text }) => spelt([text], sentence);
  const isShown = ({ tokens }) => sameTokens(tokens, sentence.target_tokens);
  const written = [{ ...found, translation: slice(found.translation, found.target_span) }, ...found.alternatives];
  const textOf = (path) =>
    isShown(path)
      ? slice(sentence.translation, sentence.target_span)
      : (written.find(({ logprob }) => Math.abs(logprob - path.logprob) < 1e-6)?.translation ??
        spelt(
          path.tokens.filter(({ id }) => id > END).map(({ text }) => text),
          sentence,
        ));
  const rows = paths.map((path, rank) =>
    h(
      "tr",
      { "data-value": path.score },
      h("td", { class: rank ? "word" : "word changed" }, textOf(path)),
      [fixed(path.logprob, 2), path.tokens.length, fixed(path.score)].map((value) =>
        h("td", { class: "number" }, value),
      ),
      h(
        "td",
        { class: "note" },
        [!rank && "winner", isShown(path) && "shown above", path.isCut && "cut short"].filter(Boolean).join(", "),
      ),
    ),
  );
  const head = h(
    "tr",
    null,
    TITLES.map((title, place) => h("th", { class: place > 0 && "right" }, title)),
  );
  return stack(
    request.beam < width
      ? h(
          "div",
          { class: "row" },
          note(`The translation above is greedy, which is a beam of 1. This is what a beam of ${width} would weigh.`),
          button(`Translate with a beam of ${width}`, () => update({ ...NEW_TRANSLATION, beam: width })),
        )
      : !isShown(paths[0]) &&
          note("The translation above is not this search's winner, as a check or a pair overruled it."),
    card(
      `What a beam of ${width} finished`,
      note("The log-probability per token decides, because the total would favour short translations."),
      h("div", { class: "scroll" }, h("table", { class: "ruled" }, head, rows)),
      parting(paths, label),
    ),
    beamTree(found.tree, paths[0].places, label),
  );
}
