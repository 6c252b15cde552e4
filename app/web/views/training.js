import { get, modelPath, trace } from "../core/api.js";
import { select, show, slider } from "../core/controls.js";
import { card, columns, empty, h, note, room, stack } from "../core/dom.js";
import { link, remember, state, update } from "../core/state.js";
import { lineChart } from "../figures/chart.js";
import { modelCard } from "./card.js";
import { attentionMap } from "./influence.js";

const REFRESH = 3000; // milliseconds between looks at a run that may be in progress

function curves(history) {
  const chart = (title, about, fields) =>
    lineChart({
      title,
      about,
      axis: "epoch",
      labels: history.map((record) => String(record.epoch)),
      series: Object.entries(fields).map(([field, name]) => ({
        name,
        values: history.map((record) => record[field] ?? null),
      })),
      width: room(2),
    });
  return columns(
    chart("Loss", "Nats for each token. When the dev loss rises, the model is learning by heart.", {
      loss: "training",
      dev_loss: "dev",
    }),
    chart("Scores", "Greedy translations of the dev set.", { bleu: "BLEU", chrf: "chrF" }),
  );
}

function samples(history) {
  const chosen = [
    ...new Set([0, 1 / 3, 2 / 3, 1].map((share) => history[Math.max(0, Math.round(share * history.length) - 1)])),
  ];
  const head = h(
    "tr",
    null,
    h("th", null, "Source"),
    chosen.map((record) => h("th", null, `Epoch ${record.epoch}`)),
  );
  const rows = (history.at(-1).samples ?? []).map(({ source }, place) =>
    h(
      "tr",
      null,
      h("td", null, source),
      chosen.map((record) => h("td", { class: "word" }, record.samples?.[place]?.translation)),
    ),
  );
  return card("Sample translations", h("div", { class: "scroll" }, h("table", { class: "ruled" }, head, rows)));
}

/** Every snapshot is made to write the final model's translation, so that only the attention changes. */
function snapshots(detail, typed) {
  const texts = [...(detail.history.at(-1)?.samples ?? []).map((sample) => sample.source), typed].filter(Boolean);
  if (!detail.snapshots.length || !texts.length)
    return empty("This model kept no snapshots. Train with --snapshots 1,5,20 to watch attention form.");
  const names = [...detail.snapshots.map((epoch) => `${detail.name}@${epoch}`), detail.name];
  const sample = Math.min(state.sample, texts.length - 1);
  const [picture, caption] = [h("div"), h("span", { class: "number" })];
  let final;

  function go(snapshot) {
    remember({ snapshot });
    caption.textContent = snapshot < detail.snapshots.length ? `epoch ${detail.snapshots[snapshot]}` : "final";
    show(picture, async (signal) => {
      final ??= await trace({ text: texts[sample], model: detail.name, prefix: "" }, signal);
      const traced = await trace(
        { text: texts[sample], model: names[snapshot], prefix_ids: final.target_tokens.map((token) => token.id) },
        signal,
      );
      const own = traced.diagnosis?.translation ?? traced.translation;
      const about = "The snapshot is made to write the final model's translation, with no memory or corrections.";
      return stack(
        traced.attention && attentionMap(traced, { title: "Attention forming", about }),
        card("By itself, this snapshot writes", h("p", { class: "sentence" }, own)),
      );
    });
  }

  const first = state.snapshot < 0 ? names.length - 1 : Math.min(state.snapshot, names.length - 1);
  go(first);
  const controls = [
    slider("Snapshot", names.length - 1, first, go),
    caption,
    select("on", texts, sample, (place) => update({ sample: place })),
  ];
  return stack(h("div", { class: "card row" }, controls), picture);
}

export async function trainingView({ request, model, models, signal }) {
  let detail = await get(modelPath(model.name), signal);
  const examples = models.filter((each) => each.snapshots.length && each.attention && each !== model);
  const elsewhere = examples.map((each) => [" Try ", h("a", { href: link({ model: each.name }) }, each.name), "."]);
  const draw = () =>
    stack(
      detail.history.length
        ? [curves(detail.history), samples(detail.history)]
        : empty(
            detail.config.origin
              ? `${model.name} was imported from ${detail.config.origin.name}, so it has no training history here.`
              : `${model.name} has no training history.`,
            elsewhere,
          ),
      columns(
        detail.card ? modelCard(detail.card) : note("This model has no card."),
        (detail.history.length > 0 || detail.snapshots.length > 0) && snapshots(detail, request.text),
      ),
    );
  const view = h("div", null, draw());

  const timer = setInterval(async () => {
    const latest = document.hidden ? detail : await get(modelPath(model.name), signal).catch(() => detail);
    if (latest.revision !== detail.revision || latest.history.length !== detail.history.length) {
      detail = latest;
      show(view, draw);
    }
  }, REFRESH);
  signal.addEventListener("abort", () => clearInterval(timer));
  return view;
}
