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
