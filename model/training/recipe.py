"""Everything that decides a training run, and the defaults that suit a preset and a corpus."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, ValidationError, field_validator

from vitrail.model.errors import InputError, first_problem
from vitrail.model.network.architecture import Architecture
from vitrail.model.network.design import ALL_PRESETS, AnyArchitecture
from vitrail.model.network.transformer.architecture import TransformerArchitecture
from vitrail.model.store.config import Language
from vitrail.model.text.forms import FORMS, TextForm
from vitrail.model.text.normalise import FormName

Share = Annotated[float, Field(ge=0, le=1)]
type Settings = dict[str, Any]


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    preset: str = "default"
    architecture: Settings = {}
    languages: tuple[Language, Language] = ("en", "fr")
    twin: bool = False
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 1

    text_form: FormName | None = None  # by default, words for the tutorial presets and pieces for the others
    vocabulary_size: Annotated[int, Field(ge=5, le=65535)] = 16000
    max_length: Annotated[int, Field(gt=0, le=1000)] = 80
    deduplicate: bool = True
    augment: Share = 1 / 3

    epochs: PositiveInt = 10
    steps: PositiveInt | None = None
    batch_tokens: PositiveInt = 3000
    learning_rate: Annotated[float, Field(gt=0)] = 0.002
    warmup_steps: NonNegativeInt = 300
    decay_share: Share = 0.7
    weight_decay: Annotated[float, Field(ge=0)] = 0.1
    clip_norm: Annotated[float, Field(gt=0)] = 1.0
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1
    sampled_gradient: bool = True
    patience: NonNegativeInt = 8

    blend: Annotated[float, Field(gt=0, le=1)] = 1.0
    keep: Literal["best", "last"] = "best"
    snapshots: list[NonNegativeInt] = []
    samples: list[str] = []
    storage: Literal["float32", "float16"] = "float32"
    checkpoint_seconds: Annotated[float, Field(ge=0)] = 300
    device: Literal["auto", "cpu", "cuda"] = "auto"
    arithmetic: Literal["auto", "float32", "bfloat16", "int8"] = "auto"

    @field_validator("preset")
    @classmethod
    def _known(cls, preset: str) -> str:
        if preset not in ALL_PRESETS:
            raise ValueError(f"'{preset}' is not one of {', '.join(ALL_PRESETS)}")
        return preset

    @property
    def is_tutorial(self) -> bool:
        return self.preset.startswith("tutorial")

    @property
    def form(self) -> TextForm:
        return FORMS[self.text_form or ("words" if self.is_tutorial else "pieces")]

    def full_architecture(self) -> AnyArchitecture:
        chosen = dict(self.architecture)
        base = ALL_PRESETS[self.preset]
        if isinstance(base, TransformerArchitecture):
            return _transformer(base, chosen)
        # Sizes that must be equal follow each other, unless both are given.
        links = [("embedding_size", "readout_size")] if base.tied else []
        links += [] if base.bridge else [("state_size", "encoder_size"), ("embedding_size", "attention_size")]
        for leader, follower in links:
            if leader in chosen:
                chosen.setdefault(follower, chosen[leader])
        return Architecture.model_validate(base.model_dump() | chosen)


def _transformer(base: TransformerArchitecture, chosen: Settings) -> TransformerArchitecture:
    """Unless they are given, the other sizes follow as in the paper, and the layer shown is two thirds up."""
    asked = TransformerArchitecture.model_validate(base.model_dump() | {"attention_layer": 0} | chosen)
    following = {
        "head_size": max(1, asked.state_size // asked.heads),
        "feed_forward_size": 4 * asked.state_size,
        "attention_layer": 2 * asked.decoder_layers // 3,
    }
    return TransformerArchitecture.model_validate(base.model_dump() | following | chosen)


_TUTORIAL: Settings = {
    "epochs": 300,
    "batch_tokens": 400,
    "learning_rate": 0.001,
    "warmup_steps": 0,
    "decay_share": 0,
    "weight_decay": 0,
    "dropout": 0,
    "sampled_gradient": False,
    "patience": 0,
    "augment": 0,
    "keep": "last",
}
_FINE_TUNING: Settings = {"learning_rate": 0.0002, "warmup_steps": 20, "epochs": 4, "weight_decay": 0.01, "blend": 0.7}


def _sizes(embedding: int, encoder: int, layers: int, state: int) -> Settings:
    return {
        "embedding_size": embedding,
        "encoder_size": encoder,
        "encoder_layers": layers,
        "state_size": state,
        "attention_size": encoder,
    }


def _suited_to(words: int, preset: str) -> tuple[Settings, Settings]:
    """Settings and sizes for a corpus of this many target words. The paper's presets keep its sizes."""
    if words < 300_000:
        settings: Settings = {"vocabulary_size": 2048, "epochs": 30, "dropout": 0.25, "learning_rate": 0.004}
        sizes = _sizes(128, 128, 1, 256)
    elif words < 5_000_000:
        settings = {"vocabulary_size": 8000, "epochs": 12, "dropout": 0.15, "learning_rate": 0.003}
        sizes = _sizes(256, 192, 2, 384)
    else:
        settings, sizes = {"vocabulary_size": 30000 if preset.startswith("rnn") else 16000}, {}
    if preset == "transformer":
        small = {"state_size": 128, "encoder_layers": 2, "decoder_layers": 2}
        return settings | {"learning_rate": 0.002, "dropout": 0.1}, small if words < 300_000 else {}
    if preset != "default":
        return settings | {"learning_rate": 0.001}, {}
    return settings, sizes


def resolve(chosen: Mapping[str, Any], *, words: int = 0, fine_tuning: bool = False) -> Recipe:
    """Fill in what the user left open."""
    try:
        asked = Recipe.model_validate(chosen)
        defaults: Settings = {"batch_tokens": min(3000, max(256, words // 60)), "warmup_steps": 100}
        sizes: Settings = {}
        if fine_tuning:
            defaults |= _FINE_TUNING
        elif asked.is_tutorial:
            defaults |= _TUTORIAL
        else:
            settings, sizes = _suited_to(words, asked.preset)
            defaults |= settings
        if not asked.form.spells_anything:
            defaults["augment"] = 0  # whole words cannot spell a random string
        if asked.steps is not None:
            defaults["epochs"] = asked.steps  # enough that only the steps end the run
        recipe = Recipe.model_validate({**defaults, **chosen, "architecture": sizes | asked.architecture})
        architecture = recipe.full_architecture()
    except ValidationError as error:
        raise InputError(f"Invalid training setting: {first_problem(error)}.") from None
    if recipe.twin and not isinstance(architecture, Architecture):
        raise InputError("A twin is the same network without attention, and a Transformer has nothing else.")
    if recipe.twin and not architecture.has_attention:
        raise InputError("A twin is the same network without attention, and this one has none to remove.")
    if len(recipe.form.files) > 1 and not isinstance(architecture, Architecture):
        raise InputError("A Transformer has one vocabulary for both languages, so its text_form must be pieces.")
    if len(recipe.form.files) > 1 and architecture.tied:
        raise InputError("A model of whole words has two vocabularies, so its embeddings cannot be tied.")
    return recipe


def read_settings(file: Path | None, assignments: list[str]) -> Settings:
    """Settings from a TOML file, overridden by `key=value` assignments such as `architecture.state_size=64`."""
    try:
        settings = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file else {}
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{file} is not valid TOML: {error}.") from None
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"The setting '{assignment}' is not of the form key=value.")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            value = text  # a bare word, since a shell strips the quotes
        if key.startswith("architecture.") and isinstance(settings.setdefault("architecture", {}), dict):
            settings["architecture"][key.removeprefix("architecture.")] = value
        else:
            settings[key] = value
    return settings
