// Answers are kept, so that panels share them and a redraw asks the service nothing again.

/**
 * Returns `(question, ask, signal)`, which calls `ask(signal)` unless the answer is among the `most` newest.
 * A failure is not kept, and a request is cancelled once all who wanted it have left. Never change an answer.
 */
export function keeping(most) {
  const kept = new Map();

  function begin(key, ask) {
    const controller = new AbortController();
    const entry = { askers: 0, isAnswered: false, answer: ask(controller.signal) };
    entry.drop = () => {
      controller.abort();
      if (kept.get(key) === entry) kept.delete(key);
    };
    entry.answer.then(() => (entry.isAnswered = true), entry.drop);
    return entry;
  }

  return async (question, ask, signal) => {
    signal?.throwIfAborted();
    const key = JSON.stringify(question);
    const entry = kept.get(key) ?? begin(key, ask);
    kept.delete(key);
    kept.set(key, entry);
    if (kept.size > most) kept.delete(kept.keys().next().value);
    entry.askers++;
    // A redraw leaves and asks again at once, hence the wait.
    const leave = () => setTimeout(() => --entry.askers || entry.isAnswered || entry.drop());
    signal?.addEventListener("abort", leave);
    const answer = await entry.answer.finally(() => signal?.removeEventListener("abort", leave));
    signal?.throwIfAborted();
    return answer;
  };
}
