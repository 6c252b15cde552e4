// A model card is its author's text, so it gets a little Markdown and no HTML.

import { h } from "../core/dom.js";

// A link is shown as its words alone, as it points into a repository that is not served.
const inline = (text) =>
  text
    .replace(/\[([^\]]+)\]\([^)]+\)/g, "$1")
    .split("`")
    .map((part, index) => (index % 2 ? h("code", null, part) : part));

function block(text) {
  const lines = text.split("\n");
  if (text.startsWith("#")) return h("h3", null, inline(text.replace(/^#+ */, "")));
  if (text.startsWith("- "))
    return h(
      "ul",
      null,
      text
        .slice(2)
        .split("\n- ")
        .map((item) => h("li", null, inline(item))),
    );
  if (!text.startsWith("|")) return h("p", null, inline(text));
  const rows = lines.filter((line) => !/^[|:\- ]+$/.test(line)).map((line) => line.split("|").slice(1, -1));
  const table = h(
    "table",
    { class: "ruled" },
    rows.map((cells, row) =>
      h(
        "tr",
        null,
        cells.map((cell) => h(row ? "td" : "th", null, inline(cell))),
      ),
    ),
  );
  return h("div", { class: "scroll" }, table);
}

export const modelCard = (markdown) =>
  h(
    "article",
    { class: "card prose" },
    markdown
      .replaceAll("\r", "")
      .split(/^```.*$/m)
      .map((part, index) =>
        index % 2
          ? h("pre", { tabindex: 0 }, part.trim())
          : part.split(/\n{2,}/).map((text) => text.trim() && block(text.trim())),
      ),
  );
