"""The printed trace."""

import math
from collections.abc import Mapping, Sequence

from vitrail.app.cli.printing import Printer
from vitrail.model.inspection.diagnosis import Diagnosis
from vitrail.model.inspection.tokens import TracedToken
from vitrail.model.network.points import Point
from vitrail.model.pipeline.results import Translation


def tell_trace(text: str, result: Translation, points: Mapping[str, Point], prefix: Sequence[str]) -> None:
    out = Printer()
    out.line(f"{result.model}, in {result.precision}")
    for sentence in result.sentences or ():
        source = [token.label(text) for token in sentence.source_tokens]
        target = [token.label(result.translation) for token in sentence.target_tokens]
        tensors = sentence.tensors or {}
        out.heading(f"Tokens and ids: {text[slice(*sentence.source_span)]}")
        out.line("  " + "  ".join(f"{a}={token.id}" for a, token in zip(source, sentence.source_tokens, strict=True)))
        if sentence.read_as is not None:
            out.line("  Text handling changed what the network read; --bare turns that off.")
        if prefix:
            out.line(f"  The network first reads its prefix, which names the task: {' '.join(prefix)}")
        labels = {"source": source, "input": [*prefix, *source], "target": ["<s>", *target[:-1]]}
        out.heading("The encoder, and the hand-over")
        out.encoder(points.values(), tensors, labels)
        for step, token in enumerate(sentence.target_tokens):
            assert isinstance(token, TracedToken)
            out.heading(f"Step {step}: reads {target[step - 1] if step else '<s>'}, writes {target[step]}")
            out.step(points.values(), tensors, labels, step)
            out.line("  best tokens   softmax(logits)", "cyan")
            out.line("      " + "  ".join(f"{best.text} {math.exp(best.logprob):.1%}" for best in token.top))
            out.line(f"      written: {target[step]}, with probability {math.exp(token.logprob):.1%}")
        out.heading(f"Translation: {result.translation[slice(*sentence.target_span)]}")
        out.line(f"  log-probability {sentence.logprob:.3f}" + ", cut by the length limit" * sentence.truncated)
        for repair in sentence.repairs:
            out.line(f"  Vitrail {repair}")
        if sentence.diagnosis:
            out.line(f"  {_verdict(sentence.diagnosis)}")
        if sentence.attention is not None:
            out.heading("Attention: source across, target down")
            out.heat_map(source, target, sentence.attention)
    if not result.sentences:
        out.line("The text has no words, so the network does not run.")


def _verdict(diagnosis: Diagnosis) -> str:
    if diagnosis.verdict == "found":
        return "The search finds this translation by itself."
    cause = {"model_error": "Model error: the model prefers", "search_error": "Search error: the search settles for"}
    return (
        f"{cause[diagnosis.verdict]} '{diagnosis.translation}' ({diagnosis.own_score:.3f} a token, "
        f"against {diagnosis.target_score:.3f}), and loses the target at step {diagnosis.step}."
    )
