"""What is read from a checkpoint of either kind."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from vitrail.model.errors import InputError, ModelError
from vitrail.model.network.transformer.architecture import Activation
from vitrail.model.store.folder import Json

type Languages = tuple[str, str]

_ACTIVATIONS: dict[str, Activation] = {
    "relu": "relu",
    "swish": "swish",
    "silu": "swish",
    "gelu": "gelu",
    "gelu_new": "gelu_tanh",
    "gelu_pytorch_tanh": "gelu_tanh",
}


@dataclass(frozen=True)
class Foreign:
    """A model in its own terms."""

    languages: Languages
    architecture: Json  # all but the prefix, and whether it is tied
    sentencepieces: tuple[bytes, bytes]  # for the source and the target
    pieces: Mapping[str, int]  # with their rows in its embedding
    specials: tuple[int, int, int, int]  # the rows of padding, start, end and unknown
    prefix: list[str]  # pieces
    name_of: Callable[[str], str]  # its name for one of our weights


def activation_of(name: str) -> Activation:
    if name not in _ACTIVATIONS:
        raise ModelError(f"The activation '{name}' is not supported; {', '.join(_ACTIVATIONS)} are.")
    return _ACTIVATIONS[name]


def choose_pair(name: str, offered: list[Languages], asked: Languages | None, advice: str = "") -> Languages:
    listing = " and ".join(",".join(pair) for pair in offered)
    if asked is None and len(offered) == 1:
        return offered[0]
    if asked is None:
        raise InputError(f"'{name}' translates {listing}: choose one with --languages.")
    if asked not in offered:
        raise InputError(f"'{name}' does not translate {','.join(asked)}, only {listing}.{advice}")
    return asked
