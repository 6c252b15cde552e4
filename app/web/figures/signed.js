import { fixed, room, s, shortened, svg, textWidths } from "../core/dom.js";
import { figure } from "./figure.js";

const [LINE, NUMBER, WIDEST] = [24, 46, 820]; // pixels

/** Bars to the left and the right of zero. `groups` is `[name, [label, value][]][]`, and `sides` names the two ways. */
export function signedBars({ title, about, groups, sides }) {
  const rows = groups.flatMap(([, own]) => own);
  const left =
    Math.max(...textWidths([...shortened(rows.map(([label]) => label)), ...groups.map(([name]) => name)])) + 12;
  const [names, largest] = [shortened(sides, 32), Math.max(1e-6, ...rows.map(([, value]) => Math.abs(value)))];
  const half = Math.max((Math.min(WIDEST, room()) - left) / 2, ...textWidths(names).map((width) => width + 28));
  const zero = left + half;
  let y = 0;
  const text = (x, anchor, label, kind) => s("text", { class: kind, x, y: y + 16, "text-anchor": anchor }, label);

  function bar([label, value]) {
    const length = (Math.abs(value) / largest) * (half - NUMBER);
    const isFor = value >= 0;
    y += LINE;
    return s(
      "g",
      { "data-value": value },
      text(left - 8, "end", shortened([label])),
      s("rect", {
        class: isFor ? "high" : "low",
        x: isFor ? zero : zero - length,
        y: y + 3,
        width: length,
        height: 17,
      }),
      text(zero + (isFor ? 1 : -1) * (length + 5), isFor ? "start" : "end", fixed(value, 2), "soft"),
    );
  }

  const heads = [text(zero - 8, "end", `← ${names[0]}`), text(zero + 8, "start", `${names[1]} →`)];
  const body = groups.map(([name, own], place) => {
    y += place ? 1.3 * LINE : 0;
    return [text(left - 8, "end", name, "soft"), own.map(bar)];
  });
  const axis = s("path", { class: "wire", d: `M${zero} 0V${y + LINE}` });
  const table = [
    ["Word", "Of", sides[1]],
    ...groups.flatMap(([name, own]) => own.map(([label, value]) => [label, name, value])),
  ];
  return figure({ title, about, table, drawing: svg(zero + half, y + LINE, title, heads, body, axis) });
}
