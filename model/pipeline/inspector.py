"""The Translator's tools for looking inside. Each one's method is in a file of `inspection/`."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from vitrail.model.checking import check_text, checked, checked_keywords, options_from
from vitrail.model.errors import InputError, MissingTensorError, TooLargeError
from vitrail.model.inspection import attribution, influence, patching
from vitrail.model.inspection.attribution import Attribution, Method
from vitrail.model.inspection.edits import Edit
from vitrail.model.inspection.influence import Influence
from vitrail.model.inspection.patching import Patching
from vitrail.model.inspection.pooling import Pool
from vitrail.model.inspection.rivals import contrast_at
from vitrail.model.inspection.study import Subject
from vitrail.model.inspection.units import Survey
from vitrail.model.network.points import Point
from vitrail.model.pipeline.aligning import align_pairs, read_pair
from vitrail.model.pipeline.assembly import word_alignment
from vitrail.model.pipeline.jobs import Job, Stages, in_stages
from vitrail.model.pipeline.options import (
    MAX_NUMBERS,
    AttributionOptions,
    EachOptions,
    Experiment,
    Options,
    PatchingOptions,
    SubjectOptions,
    TraceOptions,
    WeightOptions,
    parse_range,
)
from vitrail.model.pipeline.planning import Settings, aligning_cost, count_numbers, make_plan
from vitrail.model.pipeline.results import Translation, WeightRows, WordAlignment
from vitrail.model.pipeline.runner import Runner
from vitrail.model.pipeline.streaming import Row, rows_of, stream, survey_of
from vitrail.model.store.config import Precision
from vitrail.model.text.vocabulary import END

if TYPE_CHECKING:  # public methods quote these names, or inspect.signature and a notebook's help would fail on them
    from vitrail.model.engines.forced import ForcedPass
    from vitrail.model.network.families import AnyNetwork


class Inspector(Runner):
    @checked_keywords
    def attribute(
        self,
        text: str,
        step: int,
        *,
        rather_than: str | int | None = None,
        method: Method = "occlusion",
        target: str | None = None,
        target_ids: Sequence[int] | None = None,
        source_ids: Sequence[int] | None = None,
        beam: int = 1,
        bare: bool = False,
    ) -> Attribution:
        """How much each token that was read spoke for the token at `step`, rather than for another word or id."""
        return self.start_attribution(options_from(AttributionOptions, locals())).result()

    @checked_keywords
    def patch(
        self,
        text: str,
        other: str,
        *,
        step: int | None = None,
        rather_than: str | int | None = None,
        points: Sequence[str] | None = None,
        target: str | None = None,
        target_ids: Sequence[int] | None = None,
        source_ids: Sequence[int] | None = None,
        beam: int = 1,
        bare: bool = False,
    ) -> Patching:
        """Where the difference between two sentences is carried, by layer and position."""
        return self.start_patching(options_from(PatchingOptions, locals())).result()

    @checked_keywords
    def influence(
        self,
        text: str,
        *,
        target: str | None = None,
        target_ids: Sequence[int] | None = None,
        source_ids: Sequence[int] | None = None,
        beam: int = 1,
        bare: bool = False,
        precision: Precision | None = None,
    ) -> Influence:
        """How far each prediction moves when source tokens are blanked. That is an edit, so it runs in float32."""
        return self.start_influence(options_from(SubjectOptions, locals())).result()

    @checked_keywords
    def align(self, source: str, target: str, *, precision: Precision | None = None) -> WordAlignment:
        """Link the words of a sentence and of its translation."""
        return self.start_aligning([(source, target)], precision).result()[0]

    @checked_keywords
    def trace_batch(
        self,
        texts: Iterable[str] | None = None,
        *,
        points: Sequence[str] | None = None,
        pool: Pool | None = None,
        targets: Iterable[str] | None = None,
        source_ids: Iterable[Sequence[int]] | None = None,
        top: int = 0,
        edits: Sequence[Edit | Mapping[str, Any]] = (),
        precision: Precision | None = None,
        beam: int = 1,
        bare: bool = False,
    ) -> Iterator[Translation]:
        """Exactly one trace, of one sentence, for each text. They come in order as they are read, in bounded memory.

        `pool` gives each tensor a row for each word. `targets` are translations to force, one for each text.
        """
        options = options_from(EachOptions, locals())
        return self._stream(rows_of(texts, source_ids, targets, options.edits), options)

    @checked_keywords
    def survey(
        self,
        texts: Iterable[str],
        point: str = "encoder.annotations",
        *,
        pool: Pool = "mean",
        targets: Iterable[str] | None = None,
        precision: Precision | None = None,
        bare: bool = False,
    ) -> Survey:
        """A point's state at every word of a corpus. Ask it for `top_words`, `telling_units` or `nearest`."""
        options = checked(EachOptions, {"points": [point], "pool": pool, "precision": precision, "bare": bare})
        surveyed = self.surveyed_point(point)
        return survey_of(surveyed, self._stream(_enough_for(surveyed, rows_of(texts, None, targets)), options))

    @checked_keywords
    def weights(self, tensor: str, rows: str | None = None) -> WeightRows:
        """`rows` is `a:b`."""
        asked, weights = options_from(WeightOptions, locals()), self.model.weights
        if asked.tensor not in weights.tensors:
            names = ", ".join(sorted(weights.shapes))
            raise MissingTensorError(f"Model '{self.name}' has no tensor '{tensor}'; it has {names}.")
        values = weights.tensors[tensor][parse_range(rows)]
        if values.size > MAX_NUMBERS["json"]:
            raise TooLargeError(f"That is more than {MAX_NUMBERS['json']:,} numbers: narrow `rows`.")
        return WeightRows(tensor, weights.shapes[tensor], values.astype("float32"))

    def network(self) -> "AnyNetwork":  # noqa: UP037
        """A copy of the torch network, for your own hooks and gradients."""
        from vitrail.model.engines.reference import load_network

        return load_network(self.model.blueprint.design, self.model.weights.tensors).eval().to(self.model.device)

    @checked_keywords
    def forced_pass(
        self,
        text: str,
        *,
        target: str | None = None,
        target_ids: Sequence[int] | None = None,
        source_ids: Sequence[int] | None = None,
        bare: bool = False,
        network: "AnyNetwork | None" = None,  # noqa: UP037
    ) -> "ForcedPass":  # noqa: UP037
        """A sentence and its translation, ready to be differentiated on `network`, or else on a new copy of it."""
        [subject] = in_stages(self._subjects(options_from(SubjectOptions, locals()))).result()
        return replace(subject.forced, network=network or self.network())

    def start_attribution(self, options: AttributionOptions) -> Job[Attribution]:
        def stages() -> Stages[Attribution]:
            [subject] = yield from self._subjects(options, "Attribution", attribution.MAX_TOKENS)
            blueprint = self.model.blueprint
            question = contrast_at(blueprint, subject.forced.target_ids, options.step, options.rather_than)
            study = attribution.attribute(subject, blueprint.target, *question, options.method)
            return (yield from self._carry_out(study))

        return in_stages(stages())

    def start_patching(self, options: PatchingOptions) -> Job[Patching]:
        def stages() -> Stages[Patching]:
            points = patching.layers_to_patch(self.model.blueprint, options.points)
            subject, other = yield from self._subjects(options, "Patching", patching.MAX_TOKENS, [options.other])
            study = patching.patch(subject, other, self.model.blueprint, points, options.step, options.rather_than)
            return (yield from self._carry_out(study))

        return in_stages(stages())

    def start_influence(self, options: SubjectOptions) -> Job[Influence]:
        def stages() -> Stages[Influence]:
            [subject] = yield from self._subjects(options, "Influence", influence.MAX_TOKENS)
            return (yield from self._carry_out(influence.measure_influence(subject)))

        return in_stages(stages())

    def start_aligning(
        self, pairs: Sequence[tuple[str, str]], precision: Precision | None = None
    ) -> Job[list[WordAlignment]]:
        settings = Settings(self.model, self.model.precision(checked(Options, {"precision": precision}).precision))
        sides = [read_pair(self.model, *map(check_text, pair)) for pair in pairs]
        costs = [aligning_cost(len(source.ids), len(target.ids)) for source, target in sides]
        future = self._submit(align_pairs, settings, sides, costs)
        return Job(future, lambda found: [word_alignment(each, *pair) for each, pair in zip(found, pairs, strict=True)])

    def start_survey(self, texts: Sequence[str], targets: Sequence[str] | None, point: Point) -> Job[Survey]:
        """All at once, so the caller keeps the corpus small."""
        options = EachOptions(points=[point.name], pool="mean").as_trace("stream")
        rows = list(_enough_for(point, rows_of(texts, None, targets)))
        return self.start_rows(rows, options).then(partial(survey_of, point))

    def start_rows(self, rows: Sequence[Row], options: TraceOptions) -> Job[list[Translation]]:
        texts, experiments = [row.text for row in rows], [row.experiment for row in rows]
        return self._start(make_plan(self.model, texts, options, experiments=experiments))

    def surveyed_point(self, name: str) -> Point:
        point = self.model.points.get(name)
        if point is None or point.axes[1:] != ("unit",):
            raise InputError("A survey needs a point with one vector for each token, such as encoder.annotations.")
        return point

    def _stream(self, rows: Iterable[Row], options: EachOptions) -> Iterator[Translation]:
        each = options.as_trace("stream")
        settings = make_plan(self.model, [], each).settings

        def numbers(tokens: int) -> int:
            return count_numbers(settings, tokens, tokens) * settings.beam

        return stream(rows, numbers, partial(self.start_rows, options=each))

    def _subjects(
        self, options: SubjectOptions, tool: str = "", most_tokens: float = math.inf, others: Sequence[str] = ()
    ) -> Stages[list[Subject]]:
        """Translate the text, and any others, each as one sentence."""
        from vitrail.model.engines.forced import ForcedPass

        experiments = [
            Experiment(options.source_ids, options.target, options.target_ids),
            *(Experiment() for _ in others),
        ]
        reading = TraceOptions(points=[], top=0, precision="float32", beam=options.beam, bare=options.bare)
        plan = make_plan(self.model, [options.text, *others], reading, experiments=experiments)
        for sentence in plan.sentences:
            if sentence.source.ids == [END]:
                raise InputError("The text has no words, so there is nothing to explain.")
            if max(len(sentence.source.ids), len(sentence.forced)) > most_tokens:
                raise TooLargeError(f"{tool} takes one sentence of at most {most_tokens} tokens.")

        def subject(trace: Translation) -> Subject:
            [own] = trace.sentences or []
            tokens = own.source_tokens, own.target_tokens
            source, target = ([token.id for token in side] for side in tokens)
            forced = ForcedPass(self.model.reference().network, source, target)
            texts = trace.source, own.read_as, trace.translation
            return Subject(plan.settings.stamp, *texts, *tokens, own.attention, forced)

        return [subject(trace) for trace in (yield self._start(plan))]


def _enough_for(point: Point, rows: Iterable[Row]) -> Iterable[Row]:
    """The encoder's points need no translation, so the decoder is made to stop at once."""
    return rows if point.axes[0] == "step" else (Row(row.text, Experiment(target_ids=[END])) for row in rows)
