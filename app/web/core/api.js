// The public API, by relative URLs so that the page works under any prefix.

const KEY = "vitrail-key";

export const useKey = (key) => sessionStorage.setItem(KEY, key);

function unanswered() {
  throw new Error("The service did not answer. Is it still running?");
}

async function send(path, options) {
  const key = sessionStorage.getItem(KEY);
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const reply = await fetch(path, { ...options, headers }).catch(unanswered);
  if (reply.ok) return reply;
  if (reply.status === 401) dispatchEvent(new Event("keyneeded"));
  const body = await reply.json().catch(() => ({}));
  throw new Error(body.error ?? `The service answered ${reply.status}.`);
}

async function call(path, options) {
  const reply = await send(path, { ...options, headers: { "Content-Type": "application/json" } });
  const body = await reply.json().catch(unanswered);
  options.signal?.throwIfAborted();
  return body;
}

export const get = (path, signal) => call(path, { signal });
export const post = (path, body, signal) => call(path, { method: "POST", body: JSON.stringify(body), signal });
export const modelPath = (name) => `models/${encodeURIComponent(name)}`;

/** The translated file, with what the reply's headers say of it. */
export async function translateFile(file, options, signal) {
  const body = new FormData();
  body.append("file", file);
  for (const [name, value] of Object.entries(options))
    if (value !== undefined) body.append(name, typeof value === "string" ? value : JSON.stringify(value));
  const reply = await send("translate/file", { method: "POST", body, signal });
  return {
    blob: await reply.blob().catch(unanswered),
    name: decodeURIComponent(reply.headers.get("Content-Disposition").split("filename*=UTF-8''")[1]),
    leftOut: reply.headers.get("Vitrail-Left-Out")?.match(/\d+/g) ?? [],
    truncated: reply.headers.get("Vitrail-Truncated") === "true",
  };
}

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
