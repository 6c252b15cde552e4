// The public API, by relative URLs so that the page works under any prefix.

const KEY = "vitrail-key";

export const useKey = (key) => sessionStorage.setItem(KEY, key);

async function call(path, options) {
  const key = sessionStorage.getItem(KEY);
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const reply = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The service did not answer. Is it still running?");
  });
  if (reply.status === 401) dispatchEvent(new Event("keyneeded"));
  const body = await reply.json().catch(() => ({}));
  if (!reply.ok || options.signal?.aborted) throw new Error(body.error ?? `The service answered ${reply.status}.`);
  return body;
}

export const get = (path, signal) => call(path, { signal });
export const post = (path, body, signal) => call(path, { method: "POST", body: JSON.stringify(body), signal });
export const modelPath = (name) => `models/${encodeURIComponent(name)}`;

/** The first sentence of a trace, with the texts that its spans point into. */
export async function trace(request, signal) {
  const reply = await post("trace", { points: [], ...request }, signal);
  if (!reply.sentences.length) throw new Error("This text has no words for the network to read.");
  return { ...reply.sentences[0], text: request.text, translation: reply.translation };
}

/** An empty prefix gives the network's own output, with no repairs, as forcing and edits do. */
export const untouched = (request, signal) => trace({ ...request, prefix: "" }, signal);

const registries = new Map();

/** A model's registry of trace points. */
export async function pointsOf({ name, revision }, signal, { withMemory = false } = {}) {
  const path = `trace/points?${new URLSearchParams({ model: name, with_memory: withMemory })}`;
  const key = `${path}/${revision}`;
  if (!registries.has(key)) registries.set(key, await get(path, signal));
  return registries.get(key);
}

/** `ask`, keeping its last answer for as long as the question is the same. A failure is not kept. */
export function latest(ask) {
  let kept;
  return (question) => {
    const key = JSON.stringify([question]);
    if (kept?.key !== key) {
      const own = (kept = { key, answer: ask(question) });
      own.answer.catch(() => (own.key = null));
    }
    return kept.answer;
  };
}
