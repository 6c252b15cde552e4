// The chosen sentence's trace, saved as one HTML file.

import { postForFile } from "../core/api.js";
import { element, save } from "../core/dom.js";
import { sameTokens } from "../core/tokens.js";
import { answer, forcing } from "../core/traces.js";

/** A sentence is traced as it stands, with its repairs, unless by itself it would come out in other tokens. */
async function fileOf({ request, sentence }) {
  const body = { ...request, precision: undefined };
  const { sentences } = await answer("translate", { ...body, include: ["tokens"] });
  const isSame = sentences.length === 1 && sameTokens(sentences[0].target_tokens, sentence.target_tokens);
  return postForFile("trace/html", isSame ? body : { ...body, ...forcing(sentence) });
}

export async function saveTrace(context) {
  const status = element("saving");
  status.textContent = "Saving…";
  try {
    const words = context.request.text.toLowerCase().match(/[\p{L}\p{N}]{1,20}/gu) ?? [];
    save(await fileOf(context), `${["vitrail", ...words.slice(0, 5)].join("-")}.html`);
    status.textContent = "";
  } catch (error) {
    status.textContent = error.message;
  }
}
