// The one translation, and the traces that explain it.
//
// A fresh search need not find the tokens that the user was shown: a repair, a beam or int8 may have chosen them.
// So each of these takes a view's context, and holds the network to the tokens of its `sentence`.

import { keeping } from "./answers.js";
import { post } from "./api.js";
import { versionOf } from "./models.js";
import { idsOf, sameTokens, withPlaceholders, withPlaceholdersFilled } from "./tokens.js";

export const END = 2;
const [translations, traces] = [keeping(4), keeping(40)];

const ask = (kept, path, body, signal) => kept([path, body, versionOf(body)], (own) => post(path, body, own), signal);

/** A whole text's translation. It is kept apart from the traces, so that they never push it out. */
export const translation = (request, signal) =>
  ask(translations, "translate", { include: ["attention"], ...request }, signal);

/** Any other question about a text, such as that of a model which is not the chosen one. */
export const answer = (path, body, signal) => ask(traces, path, body, signal);

/** A sentence of a reply, with the texts that its spans point into. */
export const sentenceOf = (reply, place, text) => ({ ...reply.sentences[place], text, translation: reply.translation });

/** The fields that force a sentence's tokens. One that was cut short gets its end in place of its last token. */
export const forcing = (sentence) => ({
  source_ids: idsOf(sentence.source_tokens),
  target_ids: [...idsOf(sentence.target_tokens).slice(0, -1), END],
});

/** A result for the source of `shown`, with the user's own words for its tokens. */
function inWordsOf(shown, result, isForced) {
  const { text, source_span, source_tokens, translation, target_span, target_tokens: written } = shown;
  const read = withPlaceholdersFilled({ ...result, text, source_span, source_tokens });
  if (!isForced && !sameTokens(result.target_tokens, written)) return read;
  const target_tokens = result.target_tokens.map((token, step) =>
    token.id === written[step].id ? { ...token, span: written[step].span } : { ...token, ...written[step] },
  );
  return { ...read, translation, target_span, target_tokens };
}

async function trace(body, signal) {
  const reply = await answer("trace", { points: [], ...body }, signal);
  if (!reply.sentences.length) throw new Error("This text has no words for the network to read.");
  return sentenceOf(reply, 0, body.text);
}

/** The trace of the very tokens that are shown. `options` are further fields of POST /trace. */
export async function traceShown({ request, sentence }, options, signal) {
  const body = { ...request, beam: 1, ...options };
  // An exact match is forced by its pair already, and only that way does its own pair vote.
  if (sentence.examples?.exact && (body.memory || body.examples?.length))
    return inWordsOf(sentence, await trace(body, signal), false);
  return inWordsOf(sentence, await trace({ ...body, ...forcing(sentence) }, signal), true);
}

/** The trace of another translation of the shown source tokens. With no `target`, `prefix_ids` or `edits`, the network's own. */
export async function traceOther({ request, sentence }, options, signal) {
  const { source_ids } = forcing(sentence);
  const isSteered = options.target || options.prefix_ids || options.edits;
  const body = { ...request, source_ids, ...(!isSteered && { prefix: "" }), ...options };
  if (body.target) body.target = withPlaceholders(body.target, sentence);
  return inWordsOf(sentence, await trace(body, signal), false);
}

/** A tool's answer about the shown tokens. It is the network's alone: these routes take no memory and no examples. */
export const askAbout = (path, { request: { text, model, bare }, sentence }, fields, signal) =>
  answer(path, { text, model, bare, ...forcing(sentence), ...fields }, signal);

export const influenceOf = async (context, signal) =>
  inWordsOf(context.sentence, await askAbout("influence", context, {}, signal), true);
