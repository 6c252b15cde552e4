"""A text taken as one sentence, and the exact tokens that a caller gives for either side of it."""

from collections.abc import Sequence

from vitrail.model.checking import MAX_SENTENCE_TOKENS, check_text
from vitrail.model.errors import InputError, TooLargeError
from vitrail.model.pipeline.model import Model
from vitrail.model.pipeline.options import Experiment
from vitrail.model.text.casing import Casing
from vitrail.model.text.rewrite import Rewrite
from vitrail.model.text.segments import Segment, Source
from vitrail.model.text.vocabulary import END, UNKNOWN, Vocabulary


def text_read(model: Model, text: str, experiment: Experiment | None, *, bare: bool) -> str:
    """With `source_ids`, the text is what they spell, unless the caller's own is read as those very ids."""
    check_text(text)
    if not (experiment and (ids := experiment.source_ids)):
        return text
    _check_ids("source_ids", ids, model.blueprint.source, is_whole=True)
    own = model.reader.one_source(text, bare=bare)
    return text if own and own.ids == ids else model.blueprint.source.decode(ids[:-1])


def whole_source(model: Model, text: str, experiment: Experiment | None, *, bare: bool) -> Source | None:
    """In a corpus, the network runs even on a text that has no words."""
    source, segment = model.reader.one_source(text, bare=bare), Segment(0, text, [])
    if experiment and experiment.source_ids and not (source and source.ids == experiment.source_ids):
        source = Source(segment, Rewrite(text), experiment.source_ids, {}, Casing(), ("", ""))
    if experiment and not source:
        if experiment.is_alone:
            raise InputError("The text has no words, so there is no decoding to force or edit.")
        source = model.reader.read(segment, bare=True)
    if source:
        _check_length("text", source.ids)
    return source


def forced_tokens(model: Model, source: Source, experiment: Experiment) -> list[int]:
    if experiment.target is not None:
        return [*_encode(model, source, experiment.target), END]
    if experiment.prefix is not None:
        return _encode(model, source, experiment.prefix)
    ids = experiment.target_ids or experiment.prefix_ids or [END] * (source.ids == [END])
    _check_ids("target_ids", ids, model.blueprint.target, is_whole=bool(experiment.target_ids))
    return ids


def _encode(model: Model, source: Source, target: str) -> list[int]:
    ids = model.blueprint.target.encode(model.reader.as_written(source, check_text(target)))
    _check_length("target", ids)
    return ids


def _check_ids(name: str, ids: Sequence[int], vocabulary: Vocabulary, *, is_whole: bool) -> None:
    if is_whole and ids[-1] != END:
        raise InputError(f"{name} must finish with the end token, {END}.")
    for token in ids[:-1] if END in ids[-1:] else ids:
        if not UNKNOWN <= token < len(vocabulary):
            raise InputError(f"The id {token} is not a word of this model ({UNKNOWN} to {len(vocabulary) - 1}).")


def _check_length(name: str, ids: Sequence[int]) -> None:
    if len(ids) > MAX_SENTENCE_TOKENS:
        raise TooLargeError(f"As one sentence, the {name} has {len(ids)} tokens; the limit is {MAX_SENTENCE_TOKENS}.")
