"""Changes to trace points. An editor serves one search of one sentence, so no edit can outlive its request."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from vitrail.model.checking import MAX_SENTENCE_TOKENS, Checked, Items
from vitrail.model.engines.engine import Array, Changes
from vitrail.model.errors import InputError
from vitrail.model.network.points import ATTENTION, Point

Value = Annotated[float, Field(ge=-1e6, le=1e6)]

_TINY = np.finfo(np.float32).tiny
_POSITIONS = ("source", "input")


class Edit(Checked):
    """A change to one trace point. Decoding goes on from the changed value."""

    point: str = Field(max_length=100)
    step: int | None = Field(None, ge=0, description="For a point of the source, the position. By default all.")
    head: int | None = Field(None, ge=0, description="For a point with heads. By default all.")
    op: Literal["set", "zero", "uniform", "mask"]
    value: Items[Value] | Items[Items[Value]] | None = None
    positions: Items[Annotated[int, Field(ge=0)]] | None = Field(None, max_length=MAX_SENTENCE_TOKENS)

    @model_validator(mode="after")
    def _operands(self) -> Self:
        for op, name, operand in (("set", "value", self.value), ("mask", "positions", self.positions)):
            if (self.op == op) != (operand is not None):
                raise ValueError(f"the op '{op}' needs `{name}`, and no other op takes it")
        if self.op in ("uniform", "mask") and not _is_attention(self.point):
            raise ValueError(f"the op '{self.op}' is for attention.weights alone, or a layer's attention weights")
        return self


class Editor:
    def __init__(self, edits: Sequence[Edit], points: Mapping[str, Point], source: int) -> None:
        self._points, self._source = points, source
        self._edits: dict[str, list[tuple[Edit, Array]]] = {}
        self._calls: Counter[str] = Counter()
        for edit in edits:
            if edit.point not in points:
                raise InputError(f"This model has no trace point '{edit.point}' to edit.")
            point = points[edit.point]
            operand = _operand(edit, point, source)
            for name in point.stands_for or (point.name,):
                self._edits.setdefault(name, []).append((edit, operand))

    @property
    def changes(self) -> Changes:
        return {name: partial(self._change, self._points[name]) for name in self._edits}

    def check_reached(self, steps: int) -> None:
        for name, edits in self._edits.items():
            for edit, _ in edits:
                if self._points[name].axes[0] == "step" and (edit.step or 0) >= steps:
                    raise InputError(f"The edit of {name} is at step {edit.step}, but there are only {steps} steps.")

    def _change(self, point: Point, value: Array) -> Array:
        call = self._calls[point.name]
        self._calls[point.name] += 1
        for edit, operand in self._edits[point.name]:
            skipped = point.prefix - self._points[edit.point].prefix  # positions that the edited point does not have
            # The step or the positions that the value stands for.
            places = np.array(self._source - 1 - call if point.direction == "backward" else call)
            if point.axes[0] != "step" and len(point.axes) > 1 and not point.direction:
                places = np.arange(value.shape[-2]) - skipped
            chosen = (places >= 0 if edit.step is None else places == edit.step)[..., None]
            if edit.head is not None:
                chosen = chosen & (np.arange(point.heads or 0) == edit.head).reshape(-1, *[1] * (value.ndim - 2))
            if not chosen.any():
                continue

            new = operand[places.clip(0)] if point.axes[0] in _POSITIONS and operand.ndim == 2 else operand
            if _is_attention(point.name) and edit.op != "zero":
                new = _reweighted(edit, value, new, skipped)
            value = np.where(chosen, new, value)
        return value


def _is_attention(point: str) -> bool:
    return point.endswith(ATTENTION)


def _reweighted(edit: Edit, weights: Array, operand: Array, skipped: int) -> Array:
    """A prefix that the edit does not see keeps its attention under a mask, and otherwise loses it."""
    new = np.ones(weights.shape[-1] - skipped, np.float32) if edit.op == "uniform" else operand
    if skipped:
        new = np.pad(new, (skipped, 0), constant_values=edit.op == "mask")
    if edit.op == "mask":
        new = (weights + _TINY) * new  # what is left may have underflowed to zero
    return np.asarray(new / new.sum(-1, keepdims=True))


def _operand(edit: Edit, point: Point, source: int) -> Array:
    positions = point.prefix + source
    if edit.step is not None and point.axes[0] == "unit":
        raise InputError(f"{point.name} is made once, so its edit takes no step.")
    if edit.step is not None and point.axes[0] != "step" and edit.step >= positions:
        raise InputError(f"The edit of {point.name} is at position {edit.step}, but the source has {positions} tokens.")
    if edit.head is not None and edit.head >= (point.heads or 0):
        raise InputError(f"The edit of {point.name} is of head {edit.head}, but it has {point.heads or 'no'} heads.")
    if point.axes[-1] == "target" and (edit.op == "mask" or (edit.op == "set" and edit.step is None)):
        raise InputError(f"{point.name} grows at each step, so it takes no mask, and `set` needs a step.")
    if edit.op == "set":
        return _value(edit, point, source)
    if edit.op == "zero":
        return np.zeros((), np.float32)
    kept = np.ones(positions, np.float32)
    if any(position >= positions for position in edit.positions or ()):
        raise InputError(f"A masked position is past the source's {positions} tokens.")
    kept[edit.positions or []] = 0
    if not kept.any():
        raise InputError("A mask must leave at least one source position.")
    return kept


def _value(edit: Edit, point: Point, source: int) -> Array:
    """One row of the point, or else a table: of all its positions, or of all its heads in a step."""
    whole = point.shape(0, source, (edit.step or 0) + 1)
    shapes = [whole if point.axes[0] == "unit" else whole[1:]]
    if point.heads:
        takes_table = edit.head is None if point.axes[0] == "step" else edit.step is None
        shapes = [whole[2:], whole[1:]][: 1 + takes_table]
    elif point.axes[0] in _POSITIONS and edit.step is None:
        shapes.append(whole)
    lengths = {len(row) for row in edit.value or () if isinstance(row, list)}
    if len(lengths) > 1 or (len(edit.value or ()), *lengths) not in shapes:
        wanted = " or ".join(str(list(shape)) for shape in shapes)
        raise InputError(f"The value for {point.name} must have the shape {wanted}.")

    value = np.array(edit.value, np.float32)
    if _is_attention(point.name) and (value.min() < 0 or value.sum(-1).min() < _TINY):
        raise InputError("Attention weights must not be negative, and must not all be zero.")
    return value
