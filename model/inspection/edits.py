"""Changes to trace points. An editor serves one search of one sentence, so no edit can outlive its request."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    Field,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from vitrail.model.checking import MAX_SENTENCE_TOKENS, Checked, Items
from vitrail.model.engines.engine import Array, Changes
from vitrail.model.errors import InputError
from vitrail.model.network.points import ATTENTION, Point

_LARGEST, _MOST_UNITS = 1e6, 100_000

Value = Annotated[float, Field(ge=-_LARGEST, le=_LARGEST)]
Index = Annotated[int, Field(ge=0)]
type Function = Callable[[Array], Array]

_TINY = np.finfo(np.float32).tiny
_POSITIONS = ("source", "input")
_FORMS = {
    "op": "set, zero, add, scale, uniform or mask; or in Python, a function",
    "value": "a finite number within ±1e6, a list of them, or a list of such lists",
}


class Edit(Checked):
    """A change to one trace point. Decoding goes on from the changed value."""

    point: str = Field(max_length=100)
    step: int | None = Field(None, ge=0, description="For a point of the source, the position. By default all.")
    head: int | None = Field(None, ge=0, description="For a point with heads. By default all.")
    units: Items[Index] | None = Field(None, min_length=1, max_length=_MOST_UNITS, description="By default all.")
    op: Literal["set", "zero", "add", "scale", "uniform", "mask"] | SkipJsonSchema[Function]
    value: Value | Items[Value] | Items[Items[Value]] | None = None
    positions: Items[Index] | None = Field(None, max_length=MAX_SENTENCE_TOKENS)

    @field_validator("op", "value", mode="wrap")
    @classmethod
    def _in_any_form(cls, given: object, check: ValidatorFunctionWrapHandler, info: ValidationInfo) -> object:
        """One error, in place of one for each form that the field can take."""
        try:
            return check(given)
        except ValidationError:
            raise ValueError(f"it must be {_FORMS[info.field_name or '']}") from None

    @field_validator("value", "units", mode="before")
    @classmethod
    def _from_an_array(cls, given: object) -> object:
        return given.tolist() if hasattr(given, "tolist") else given

    @model_validator(mode="after")
    def _operands(self) -> Self:
        for ops, name in ((("set", "add", "scale"), "value"), (("mask",), "positions")):
            if (self.op in ops) != (getattr(self, name) is not None):
                raise ValueError(f"the op {' or '.join(map(repr, ops))} needs `{name}`, and no other op takes it")
        if self.op in ("uniform", "mask") and not _is_attention(self.point):
            raise ValueError(f"the op '{self.op}' is for attention.weights alone, or a layer's attention weights")
        if self.units and len(set(self.units)) < len(self.units):
            raise ValueError("`units` names a unit twice")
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
            places: NDArray[np.int64] = np.array(self._source - 1 - call if point.direction == "backward" else call)
            if point.axes[0] != "step" and len(point.axes) > 1 and not point.direction:
                places = np.arange(value.shape[-2]) - skipped
            chosen = (places >= 0 if edit.step is None else places == edit.step)[..., None]
            if edit.head is not None:
                chosen = chosen & (np.arange(point.heads or 0) == edit.head).reshape(-1, *[1] * (value.ndim - 2))
            if edit.units:
                chosen = chosen & np.isin(np.arange(value.shape[-1]), edit.units)
            if chosen.any():
                here = operand[places.clip(0)] if point.axes[0] in _POSITIONS and operand.ndim == 2 else operand
                value = np.where(chosen, _changed(edit, value, here, skipped), value)
        return value


def _is_attention(point: str) -> bool:
    return point.endswith(ATTENTION)


def _changed(edit: Edit, value: Array, operand: Array, skipped: int) -> Array:
    if edit.op == "uniform":
        operand = np.ones(value.shape[-1] - skipped, np.float32)
    if skipped and operand.ndim and _is_attention(edit.point):  # a prefix that the edit does not see
        operand = np.pad(operand, (skipped, 0), constant_values=edit.op in ("mask", "scale"))
    if callable(edit.op):
        new = _called(edit.op, edit.point, value)
    elif edit.op in ("add", "scale"):
        new = value + operand if edit.op == "add" else value * operand
    elif edit.op != "zero" and _is_attention(edit.point):
        new = (value + _TINY) * operand if edit.op == "mask" else operand  # what is left may have underflowed to zero
        new = new / new.sum(-1, keepdims=True)
    else:
        new = operand
    return new.clip(-_LARGEST, _LARGEST)  # or an edit at every step could grow without end


def _called(function: Function, point: str, value: Array) -> Array:
    new = np.asarray(function(value.copy()))
    if new.shape != value.shape or new.dtype.kind not in "biuf" or not np.isfinite(new).all():
        raise InputError(
            f"The function for {point} must return finite numbers in the shape given, {list(value.shape)}."
        )
    return new.astype(np.float32)


def _operand(edit: Edit, point: Point, source: int) -> Array:
    positions = point.prefix + source
    if edit.step is not None and point.axes[0] == "unit":
        raise InputError(f"{point.name} is made once, so its edit takes no step.")
    if edit.step is not None and point.axes[0] != "step" and edit.step >= positions:
        raise InputError(f"The edit of {point.name} is at position {edit.step}, but the source has {positions} tokens.")
    if edit.head is not None and edit.head >= (point.heads or 0):
        raise InputError(f"The edit of {point.name} is of head {edit.head}, but it has {point.heads or 'no'} heads.")
    if edit.units and point.size is None:
        raise InputError(f"{point.name} has positions and no units: give it a `value`, or use the op 'mask'.")
    if edit.units and max(edit.units) >= (point.size or 0):
        raise InputError(f"The edit of {point.name} is of unit {max(edit.units)}, but it has {point.size} units.")
    if point.axes[-1] == "target" and (edit.op == "mask" or (isinstance(edit.value, list) and edit.step is None)):
        raise InputError(f"{point.name} grows at each step, so it takes no mask, and a list of values needs a step.")
    if edit.value is not None:
        return _value(edit, point, source)
    if edit.op != "mask":
        return np.zeros((), np.float32)
    kept = np.ones(positions, np.float32)
    if any(position >= positions for position in edit.positions or ()):
        raise InputError(f"A masked position is past the source's {positions} tokens.")
    kept[edit.positions or []] = 0
    if not kept.any():
        raise InputError("A mask must leave at least one source position.")
    return kept


def _value(edit: Edit, point: Point, source: int) -> Array:
    """One number, or one row of the point, or else a table: of all its positions, or of all its heads in a step."""
    is_shared_out = _is_attention(point.name) and edit.op == "set"
    if isinstance(edit.value, float) and not is_shared_out:
        return np.array(edit.value, np.float32)
    whole = point.shape(0, source, (edit.step or 0) + 1)
    whole = (*whole[:-1], len(edit.units)) if edit.units else whole
    shapes = [whole if point.axes[0] == "unit" else whole[1:]]
    if point.heads:
        takes_table = edit.head is None if point.axes[0] == "step" else edit.step is None
        shapes = [whole[2:], whole[1:]][: 1 + takes_table]
    elif point.axes[0] in _POSITIONS and edit.step is None:
        shapes.append(whole)
    rows = edit.value if isinstance(edit.value, list) else []
    lengths = {len(row) for row in rows if isinstance(row, list)}
    if len(lengths) > 1 or (len(rows), *lengths) not in shapes:
        wanted = " or ".join(str(list(shape)) for shape in shapes)
        raise InputError(f"The value for {point.name} must have the shape {wanted}.")

    value = np.array(edit.value, np.float32)
    if is_shared_out and (value.min() < 0 or value.sum(-1).min() < _TINY):
        raise InputError("Attention weights must not be negative, and must not all be zero.")
    if not edit.units:
        return value
    spread = np.zeros((*value.shape[:-1], point.size or 0), np.float32)
    spread[..., edit.units] = value
    return spread
