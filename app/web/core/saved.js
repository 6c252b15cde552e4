// The data of a saved trace, as model/inspection/standalone.py packs it, standing in for the service.

import { element, range } from "./dom.js";

const [PARTS, LARGEST] = [1000, 2 ** 30];
const NO_WEIGHTS = "This number's operands include the model's weights, which only the page of vitrail serve has.";

function unpacked(id) {
  const bytes = Uint8Array.fromBase64(element(id).textContent);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

/** Returns a function that reads the next tensor, given its shape. */
function tensorReader(planes) {
  const count = planes.length / 4;
  let next = 0;
  function number() {
    const byte = (plane) => planes[plane * count + next];
    const folded = byte(0) + 256 * (byte(1) + 256 * (byte(2) + 256 * byte(3)));
    next++;
    const size = Math.floor(folded / 2);
    return (folded % 2 ? -1 : 1) * (size === LARGEST ? Infinity : size / PARTS);
  }
  const read = ([length, ...rest]) => range(length).map(rest.length ? () => read(rest) : number);
  return read;
}

export async function savedTrace() {
  const [saved, numbers] = await Promise.all([unpacked("trace").json(), unpacked("numbers").arrayBuffer()]);
  const read = tensorReader(new Uint8Array(numbers));
  for (const sentence of saved.sentences) {
    sentence.tensors = Object.fromEntries(sentence.shapes.map(([name, shape]) => [name, read(shape)]));
    sentence.attention ??= sentence.tensors["attention.weights"];
  }
  return saved;
}

/** As POST /trace, of the sentence at `place`, with as many of the points as were saved. */
function traced({ sentences, translation, points: registry }, { place, points, steps = "0:Infinity" }) {
  const { tensors } = sentences[place];
  const held = registry.filter(({ name }) => points.includes(name) && name in tensors);
  const cut = ({ name, axes }) => [
    name,
    axes[0] === "step" ? tensors[name].slice(...steps.split(":").map(Number)) : tensors[name],
  ];
  return { translation, sentences: [{ ...sentences[place], tensors: Object.fromEntries(held.map(cut)) }] };
}

export const answersOf = (saved) => async (path, body) => {
  if (path === "translate") return saved;
  if (path === "trace") return traced(saved, body);
  if (path.startsWith("trace/points")) return saved.points;
  if (path.includes("/weights/")) throw Object.assign(new Error(NO_WEIGHTS), { isFinal: true });
  return saved.model;
};
