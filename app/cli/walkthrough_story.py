"""The printed walk-through."""

import math

from vitrail.app.cli.printing import Printer
from vitrail.model.text.vocabulary import Words
from vitrail.model.training.walkthrough import LEARNING_RATE, PAIRS, Walkthrough


def tell_walkthrough(walk: Walkthrough) -> None:
    out = Printer(most_values=100)

    def words(vocabulary: Words, ids: list[int]) -> list[str]:
        return [vocabulary.tokens[token] for token in ids]

    out.heading("Ten pairs, cleaned: lower case, no accents, only letters and . ! ?")
    for (english, french), (clean_english, clean_french) in zip(PAIRS, walk.cleaned, strict=True):
        out.line(f"  {english:14}{french:16} ->  {clean_english:15}{clean_french}")
    out.heading("Vocabularies: padding, BOS, EOS, the unknown word, then the most frequent first")
    for name, vocabulary in (("English", walk.source), ("French ", walk.target)):
        out.line(f"  {name} " + " ".join(f"{word}={token}" for token, word in enumerate(vocabulary.tokens)))
    out.heading("The decoder reads BOS + words, and should predict words + EOS")
    for _, french in walk.cleaned:
        out.line(f"  <s> {french:18}{french} </s>")
    out.heading("A batch of two, padded with 0. Padding reaches no state, no weight and no loss")
    for name, vocabulary, batch in (
        ("source", walk.source, walk.source_ids),
        ("decoder reads", walk.target, walk.previous),
        ("should predict", walk.target, walk.expected),
    ):
        for row, ids in enumerate(batch):
            out.line(f"  {'' if row else name:15}{ids!s:20}{' '.join(words(vocabulary, ids))}")

    losses = []
    for row, tensors in enumerate(walk.tensors):
        labels = {"source": words(walk.source, [token for token in walk.source_ids[row] if token])}
        out.heading(f"Sentence {row}: the encoder, and the hand-over")
        out.encoder(walk.points.values(), tensors, labels)
        for step, (read, right) in enumerate(zip(walk.previous[row], filter(None, walk.expected[row]), strict=False)):
            out.heading(f"Sentence {row}, step {step}: reads {walk.target.tokens[read]}, whatever it predicted before")
            out.step(walk.points.values(), tensors, labels, step)
            chances = walk.probabilities[row, step]
            losses.append(-math.log(chances[right]))
            out.line("  probabilities   softmax(logits)", "cyan")
            out.line(f"      {out.numbers(chances)}")
            out.line(f"  loss = -log p({walk.target.tokens[right]}) = -log {chances[right]:.3f} = {losses[-1]:.3f}")

    out.heading("The loss: cross-entropy, averaged over the real tokens")
    out.line(f"  ({' + '.join(f'{loss:.3f}' for loss in losses)}) / {len(losses)} = {walk.loss:.3f}")
    out.heading(f"The update: Adam's first step moves each weight about {LEARNING_RATE} against its gradient")
    for name, (before, gradient, after) in walk.updates.items():
        out.line(f"  {name} {list(before.shape)}   before | gradient | after", "cyan")
        for parts in zip(*(each.reshape(len(each), -1) for each in (before, gradient, after)), strict=True):
            out.line("    " + "  |".join(out.numbers(part) for part in parts))
    out.heading(f"The loss on the same batch falls from {walk.loss:.3f} to {walk.loss_after:.3f}")
