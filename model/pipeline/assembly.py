"""Finished sentences put back into their text, with every span pointing into what the caller sees."""

from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np

from vitrail.model.alignment.links import Alignment
from vitrail.model.alignment.retagging import Extent, as_it_came, extent_of, retag
from vitrail.model.inspection.pooling import Pool, pooled_point
from vitrail.model.inspection.tokens import Candidate, TargetToken, Token, TracedToken, words_of
from vitrail.model.network.points import Point
from vitrail.model.pipeline.confidence import confidence
from vitrail.model.pipeline.explaining import explain
from vitrail.model.pipeline.options import Detail
from vitrail.model.pipeline.planning import Plan, check_size, count_numbers
from vitrail.model.pipeline.repairing import Finished
from vitrail.model.pipeline.results import Alternative, Sentence, Translation, TreeNode, WordAlignment
from vitrail.model.text.markup import Marked
from vitrail.model.text.rewrite import Rewrite, Span, shift

type Locate = Callable[[Span], Span]


def assemble(plan: Plan, results: Sequence[Sequence[Finished]]) -> list[Translation]:
    """Each planned sentence has one result, or more if it had to be split."""
    lengths = ((len(each.draft.source.ids), len(each.draft.hypothesis.ids)) for parts in results for each in parts)
    check_size(plan.settings, sum(count_numbers(plan.settings, *each) for each in lengths))
    remaining, translations = iter(results), []
    for marked, count in plan.texts:
        own = [each for parts in islice(remaining, count) for each in parts]
        text, sentences = _whole_text(marked, own, plan.settings.detail)
        truncated = not all(each.draft.hypothesis.finished for each in own)
        for sentence in sentences or ():
            if pool := plan.settings.detail.pool:
                _pool(sentence, marked.original, text, plan.settings.detail.recording.points, pool)
        translations.append(Translation(*plan.settings.stamp, text, truncated, sentences, marked.original))
    return translations


def _pool(sentence: Sentence, text: str, translation: str, points: Sequence[Point], how: Pool) -> None:
    """The end token is no word, so it has no row."""
    sides = (sentence.source_tokens, text), (sentence.target_tokens, translation)
    source, target = ([word for word in words_of(*side) if word.span] for side in sides)
    sentence.source_words, sentence.target_words = source, target
    sentence.tensors = {each.name: pooled_point(each, sentence[each.name], source, target, how) for each in points}


def _whole_text(marked: Marked, results: Sequence[Finished], detail: Detail) -> tuple[str, list[Sentence] | None]:
    parts: list[str] = []
    sentences = []
    done = length = 0
    for finished in results:
        span = finished.draft.source.segment.span
        extent = extent_of(marked, span, done)
        text = Rewrite(finished.output.text.text)
        if extent.tags and text.text == finished.draft.source.segment.text:  # unchanged, so no tag need move
            text = as_it_came(marked, span, extent)
        elif not (finished.exact and finished.exact.has_markup):
            text = retag(marked, span, extent, text, finished.tag_links)
        parts += marked.original[done : extent.span[0]], text.text
        start = length + extent.span[0] - done
        done, length = extent.span[1], start + len(text.text)
        if detail.sentences:
            sentences.append(_sentence(finished, marked, extent.span, text, start, detail))
    return "".join(parts) + marked.original[done:], sentences if detail.sentences else None


def _sentence(
    finished: Finished, marked: Marked, source_span: Span, tagged: Rewrite, start: int, detail: Detail
) -> Sentence:
    draft, output = finished.draft, finished.output.text
    source, hypothesis, blueprint = draft.source, draft.hypothesis, draft.blueprint

    def in_source(span: Span) -> Span:
        return marked.plain.to_original(shift(span, source.segment.start))

    def in_translation(span: Span) -> Span:
        return shift(tagged.from_original(span), start)

    names = blueprint.target.tokens
    source_spans = [in_source(source.text.to_original(span)) for span in draft.source_spans]
    target_spans = [in_translation(output.from_original(span)) for span in draft.target_spans]
    written = list(zip(hypothesis.ids, [*target_spans, None], hypothesis.logprobs, strict=False))
    sentence = Sentence(
        source_span=source_span,
        target_span=(start, start + len(tagged.text)),
        logprob=hypothesis.logprob,
        source_tokens=[
            Token(blueprint.source.tokens[token], token, span)
            for token, span in zip(source.ids, [*source_spans, None], strict=True)
        ],
        target_tokens=[TargetToken(names[token], token, span, logprob) for token, span, logprob in written],
        attention=draft.attention if detail.recording.attention else None,
        truncated=not hypothesis.finished,
        repairs=finished.output.repairs,
        confidence=1.0 if finished.exact else confidence(draft),
        read_as=None if source.text.text == source.segment.text else source.text.text,
        examples=explain(draft, is_exact=finished.exact is not None),
        diagnosis=finished.diagnosis,
    )
    if finished.alternatives is not None:
        untagged = Extent(source_span, [])
        sentence.alternatives = [
            Alternative(retag(marked, source.segment.span, untagged, Rewrite(text), None).text, logprob)
            for text, logprob in finished.alternatives
        ]
    if detail.alignment and finished.alignment and blueprint.config.architecture.has_attention:
        words = finished.alignment.between_words(source.segment.text, output.text)
        sentence.alignment = word_alignment(words, source.segment.text, output.text, in_source, in_translation)
    if detail.tensors:
        sentence.tensors = draft.recorder.tensors(draft.place, hypothesis)
    if detail.candidates:
        tops = draft.recorder.candidates(hypothesis) or [[]] * len(written)
        sentence.target_tokens = [
            TracedToken(names[token], token, span, logprob, [Candidate(names[i], i, p) for i, p in top])
            for (token, span, logprob), top in zip(written, tops, strict=True)
        ]
    if detail.tree:
        sentence.tree = [
            [TreeNode(branch.parent, names[branch.id], branch.id, branch.logprob, branch.fate) for branch in step]
            for step in finished.tree
        ]
    return sentence


def word_alignment(
    alignment: Alignment,
    source: str,
    target: str,
    in_source: Locate = lambda span: span,
    in_target: Locate = lambda span: span,
) -> WordAlignment:
    return WordAlignment(
        source_words=[source[start:end] for start, end in alignment.source_spans],
        target_words=[target[start:end] for start, end in alignment.target_spans],
        source_spans=[in_source(span) for span in alignment.source_spans],
        target_spans=[in_target(span) for span in alignment.target_spans],
        weights=np.ascontiguousarray(alignment.weights, np.float32),
        links=alignment.links,
    )
