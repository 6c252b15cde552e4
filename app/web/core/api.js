// The public API, by relative URLs so that the page works under any prefix.

const KEY = "vitrail-key";
const PATIENCE = 30_000; // milliseconds, and one more for each character that is sent
const AWAY = [502, 503, 504];

/** `isPassing` says that the same request may well succeed in a moment. */
const fault = (message, isPassing = false) => Object.assign(new Error(message), { isPassing });

function unanswered() {
  throw fault("The service did not answer. Is it still running?", true);
}

function cutShort() {
  throw fault("The service's reply was cut short.");
}

export function useKey(key) {
  // A header can hold nothing else, and `fetch` would fail as if the service were down.
  if (!/^[ -~]+$/.test(key))
    throw new Error("A key has only plain letters, digits and signs. Look for a curly quote or an invisible space.");
  sessionStorage.setItem(KEY, key);
}

async function send(path, options) {
  const key = sessionStorage.getItem(KEY);
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const reply = await fetch(path, { ...options, headers }).catch(unanswered);
  if (reply.ok) return reply;
  if (reply.status === 401) {
    dispatchEvent(new Event("keyneeded"));
    throw fault(key ? "That key was not accepted." : "Enter the service's API key above.");
  }
  if (reply.status === 404) dispatchEvent(new Event("modelschanged"));
  const body = await reply.json().catch(() => null);
  throw fault(body?.error ?? `The service answered ${reply.status}.`, AWAY.includes(reply.status));
}

/** A GET, or with a body a POST. The time limit covers the reading of the reply, too. */
async function overNetwork(path, fields, signal, read = (reply) => reply.json()) {
  const body = fields && JSON.stringify(fields);
  const [clock, patience] = [new AbortController(), PATIENCE + (body?.length ?? 0)];
  const timer = setTimeout(() => clock.abort(), patience);
  try {
    const reply = await send(path, {
      method: body ? "POST" : "GET",
      headers: { "Content-Type": "application/json" },
      body,
      signal: AbortSignal.any([clock.signal, signal].filter(Boolean)),
    });
    const answer = await read(reply).catch(cutShort);
    signal?.throwIfAborted();
    return answer;
  } catch (error) {
    throw clock.signal.aborted ? fault(`The service gave no answer in ${Math.round(patience / 1000)} seconds.`) : error;
  } finally {
    clearTimeout(timer);
  }
}

let call = overNetwork;

/** A saved trace has no service, and answers its own questions. */
export const answerWith = (answer) => (call = answer);

export const get = (path, signal) => call(path, undefined, signal);
export const post = (path, body, signal) => call(path, body, signal);
export const postForFile = (path, body) => overNetwork(path, body, undefined, (reply) => reply.blob());
export const modelPath = (name) => `models/${encodeURIComponent(name)}`;

/** The translated file, with what the reply's headers say of it. It has no time limit, as it can be cancelled. */
export async function translateFile(file, options, signal) {
  const body = new FormData();
  body.append("file", file);
  for (const [name, value] of Object.entries(options))
    if (value !== undefined) body.append(name, typeof value === "string" ? value : JSON.stringify(value));
  const reply = await send("translate/file", { method: "POST", body, signal });
  return {
    blob: await reply.blob().catch(cutShort),
    name: decodeURIComponent(reply.headers.get("Content-Disposition").split("filename*=UTF-8''")[1]),
    leftOut: reply.headers.get("Vitrail-Left-Out")?.match(/\d+/g) ?? [],
    truncated: reply.headers.get("Vitrail-Truncated") === "true",
  };
}
