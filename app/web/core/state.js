// All that a view shows lies in the URL's fragment: every view has a link, and no text reaches a server log.
// Only corrections lie elsewhere, so that a shared link never gives them away.

const DEFAULTS = {
  view: "translate",
  text: null, // until the user types: a sample in the model's language
  model: "",
  memory: "",
  beam: 1,
  sentence: 0,
  unit: "words",
  weights: "attention",
  step: 0,
  number: "",
  layer: -1, // of the encoder, in Step through
  attention: "cross",
  depth: -1, // the layer whose heads are shown
  head: -1,
  experiment: "choose",
  prefix: "",
  target: "",
  op: "mask",
  scope: "all",
  rows: "one",
  position: 0,
  other: "",
  third: "",
  corpus: "",
  snapshot: -1,
  sample: 0,
  theme: "",
};

// These point into one translation, and mean nothing in another.
export const NEW_SENTENCE = { step: 0, number: "", prefix: "", position: 0 };

export const state = {};
let redraw = () => {};

function read() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const [name, standard] of Object.entries(DEFAULTS)) {
    const value = given.get(name) ?? standard;
    state[name] = typeof standard !== "number" ? value : /^\d+$/.test(value) ? Number(value) : standard;
  }
}

export function link(changes) {
  const entries = Object.entries({ ...state, ...changes }).filter(([name, value]) => value !== DEFAULTS[name]);
  return `#${new URLSearchParams(entries)}`;
}

/** Record a change that the caller draws itself. */
export function remember(changes) {
  Object.assign(state, changes);
  history.replaceState(null, "", link({}));
}

export function update(changes) {
  remember(changes);
  redraw();
}

export function follow(draw) {
  redraw = draw;
  read();
  addEventListener("hashchange", () => {
    read();
    draw();
  });
}
