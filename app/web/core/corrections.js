// The user's corrections, oldest first, for each pair of languages. They are kept in this browser alone.

const [MOST_PAIRS, LONGEST_SIDE] = [1000, 5000]; // what a request's `examples` may hold
const MOST_CHARACTERS = 2_000_000; // so that the request's body is within its limit too
const NOT_IN_XML = /[^\t\n\P{Cc}]|[\ufffe\uffff]/gu;

const keyOf = (languages) => `vitrail-corrections:${languages.join(":")}`;
const write = (languages, pairs) => localStorage.setItem(keyOf(languages), JSON.stringify(pairs));

/** As in the service, spaces and the shapes of quotes do not count. */
const plain = (source) => source.trim().replace(/\s+/g, " ").replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
const without = (pairs, source) => pairs.filter((pair) => plain(pair.source) !== plain(source));

/** Read anew each time, since another tab may have written. */
export const correctionsFor = (languages) => JSON.parse(localStorage.getItem(keyOf(languages))) ?? [];

export const forget = (languages, source) => write(languages, without(correctionsFor(languages), source));

export function correct(languages, source, typed) {
  const target = typed.toWellFormed().replace(NOT_IN_XML, " ").trim();
  if (!target) throw new Error("Type the translation that you want.");
  if ([source, target].some((side) => [...side].length > LONGEST_SIDE))
    throw new Error(`A sentence and its correction can each have ${LONGEST_SIDE.toLocaleString("en")} characters.`);
  try {
    write(languages, [...without(correctionsFor(languages), source), { source, target }]);
  } catch {
    throw new Error("This browser has no room for the correction. Download your corrections, and delete some.");
  }
}

/** The newest that fit in a request. */
export function examplesOf(pairs) {
  let characters = 0;
  const newest = pairs.slice(-MOST_PAIRS);
  const last = newest.findLastIndex(
    ({ source, target }) => (characters += source.length + target.length) > MOST_CHARACTERS,
  );
  return newest.slice(last + 1);
}

/** TMX 1.4. The browser writes the XML, so text stays text. */
export function toTmx(languages, pairs) {
  const xml = document.implementation.createDocument(null, null);
  function node(tag, attributes, ...children) {
    const element = xml.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  }
  const variant = (text, side) =>
    node("tuv", { "xml:lang": languages[side] }, node("seg", {}, text.replace(NOT_IN_XML, " ")));
  const header = node("header", {
    creationtool: "Vitrail",
    creationtoolversion: "1",
    segtype: "sentence",
    "o-tmf": "Vitrail",
    adminlang: "en",
    srclang: languages[0],
    datatype: "plaintext",
  });
  const units = pairs.flatMap(({ source, target }) => [node("tu", {}, ...[source, target].map(variant)), "\n"]);
  const tmx = node("tmx", { version: "1.4" }, "\n", header, "\n", node("body", {}, "\n", ...units));
  const text = `<?xml version="1.0" encoding="UTF-8"?>\n${new XMLSerializer().serializeToString(tmx)}\n`;
  return new Blob([text], { type: "application/x-tmx+xml" });
}
