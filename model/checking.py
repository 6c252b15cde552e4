"""How a caller's arguments are checked."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from vitrail.model.errors import InputError, first_problem

MAX_SENTENCE_TOKENS = 512  # of a text that is taken as one sentence

Item = TypeVar("Item")  # as a `type` statement, Items would get a schema of its own in OpenAPI
# Only the first error is reported. Left to itself, pydantic gathers one for each bad item, at a kilobyte or more each.
Items = Annotated[list[Item], Field(fail_fast=True)]


class Checked(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _one_unknown_field(cls, given: Any) -> Any:
        """Each would be an error of its own, so all but the first are left out."""
        known = cls.__pydantic_fields__
        if not isinstance(given, Mapping) or len(given) <= len(known):
            return given
        unknown = next(name for name in given if name not in known)
        return {name: given[name] for name in (*known, unknown) if name in given}


def checked[Kind: Checked](kind: type[Kind], fields: Mapping[str, Any]) -> Kind:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{first_problem(error)}.") from None


def options_from[Kind: Checked](kind: type[Kind], arguments: Mapping[str, Any]) -> Kind:
    """From a method's own arguments. One that is None takes its default."""
    return checked(kind, {name: arguments[name] for name in kind.model_fields if arguments.get(name) is not None})


def checked_keywords[**Arguments, Result](function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A misspelt option is an InputError, as it is over HTTP."""
    known = inspect.signature(function).parameters

    @functools.wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if unknown := keywords.keys() - known:
            raise InputError(f"{min(unknown)}: {function.__name__} has no such option.")
        return function(*arguments, **keywords)

    return call


def check_text(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"A text must be a string, not {type(text).__name__}.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"The text is not valid Unicode: it has a lone surrogate at {error.start}.") from None
    return text
