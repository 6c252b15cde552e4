"""Every failure that a user can cause. A message is one sentence that names the cause."""

from pydantic import ValidationError


class VitrailError(Exception):
    pass


class InputError(VitrailError):
    """A text, option or setting is invalid."""


class TooLargeError(InputError):
    """A request, or the reply that it asks for, is past a stated limit."""


class MissingTensorError(InputError, KeyError):
    """A trace or a model is asked for a tensor that it does not hold."""

    __str__ = InputError.__str__  # a KeyError's would put the message in quotes


class ModelError(VitrailError):
    """A model is unknown, or its folder is incomplete, damaged or inconsistent."""


class UnknownMemoryError(VitrailError):
    """No served memory has that name."""


class CorpusError(VitrailError):
    """A corpus or glossary cannot be read without guessing."""


class TrainingError(VitrailError):
    """Training cannot start or go on."""


class BusyError(VitrailError):
    """Too much work is already waiting."""


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    message = problem["msg"].removeprefix("Value error, ")
    field = ".".join(str(part)[:60] for part in problem["loc"])
    return f"{field}: {message}" if field else message
