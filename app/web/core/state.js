// All that a view shows lies in the URL's fragment: every view has a link, and no text reaches a server log.
// Only corrections lie elsewhere, so that a shared link never gives them away.

const DEFAULTS = {
  view: "translate",
  text: null, // until the user types: a sample in the model's language
  sample: -1, // one of the model's own sentences, shown in place of the text
  model: "",
  memory: "",
  beam: 1,
  bare: 0,
  sentence: 0,
  unit: "words",
  weights: "attention",
  step: 0,
  number: "", // those whose operands are open, with commas between them
  layer: -1, // of the encoder, in Step through
  attention: "cross",
  depth: -1, // the layer whose heads are shown
  head: -1,
  experiment: "choose",
  prefix: "", // the token ids up to each pick, with semicolons between the picks
  target: "",
  op: "mask",
  scope: "all",
  rows: "one",
  position: 0,
  question: "attribution",
  word: -1, // of the translation; or else the least sure one, or the first that changes
  versus: 0, // which of its rivals, unless one is typed
  rival: "",
  method: "",
  changed: "", // the sentence to patch in
  point: "",
  probed: -1, // a unit of that point
  first: "",
  second: "",
  other: "",
  third: "",
  corpus: "",
  epoch: -1, // of a snapshot, or else the model's own weights
};

// These point into one translation, and mean nothing in another. A reference holds for as long as the source does.
export const NEW_TRANSLATION = { step: 0, number: "", prefix: "", position: 0, word: -1, versus: 0, rival: "" };
export const NEW_SENTENCE = { ...NEW_TRANSLATION, target: "", changed: "" };

const RESIZING_PAUSE = 200; // milliseconds

export const state = { ...DEFAULTS };
let [redraw, hasLink] = [() => {}, false];

function read() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const [name, standard] of Object.entries(DEFAULTS)) {
    const value = given.get(name) ?? standard;
    state[name] = typeof standard !== "number" ? value : /^\d+$/.test(value) ? Number(value) : standard;
  }
}

export function link(changes) {
  const entries = Object.entries({ ...state, ...changes }).filter(([name, value]) => value !== DEFAULTS[name]);
  // Mail and chat programs take a last mark for the writer's own, and leave it out of the link.
  return `#${new URLSearchParams(entries)}`.replace(/[.*_-]$/, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
}

/** Record a change that the caller draws itself. */
export function remember(changes) {
  Object.assign(state, changes);
  if (hasLink) history.replaceState(null, "", link({}));
}

export function update(changes) {
  remember(changes);
  redraw();
}

/** Call `draw` whenever the state or the page's width changes. */
export function follow(draw) {
  redraw = draw;
  let [drawnWidth, resizing] = [innerWidth, null];
  addEventListener("resize", () => {
    if (innerWidth === drawnWidth) return; // a phone's keyboard changes only the height
    drawnWidth = innerWidth;
    clearTimeout(resizing);
    resizing = setTimeout(draw, RESIZING_PAUSE);
  });
}

/** Keep the state in the address bar. A saved trace does not, as a notebook's frame has none. */
export function followLink() {
  hasLink = true;
  read();
  addEventListener("hashchange", () => {
    read();
    redraw();
  });
}
