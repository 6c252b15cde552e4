"""What `config.json` says about a model."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from vitrail.model.network.architecture import Architecture
from vitrail.model.text.forms import FORMS, TextForm
from vitrail.model.text.normalise import FormName

FORMAT_VERSION = 1

Precision = Literal["int8", "float32"]
Language = Annotated[str, Field(pattern=r"^[a-z]{2,3}$")]


class ModelConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format_version: int = FORMAT_VERSION
    preset: str
    languages: tuple[Language, Language]
    text_form: FormName
    placeholders: bool  # whether the network learnt to copy U+E000 to U+E007
    within_lexicon: bool = False  # the lexicon has every word that it learnt to write, so any other is invented
    longest_source: PositiveInt  # in tokens, without the end token; longer sentences are split
    longest_target: PositiveInt
    architecture: Architecture

    @property
    def form(self) -> TextForm:
        return FORMS[self.text_form]

    @property
    def default_precision(self) -> Precision:
        """The tutorial's models are small, and are there to be read number by number."""
        return "int8" if self.form.spells_anything else "float32"

    def step_limit(self, source_tokens: int) -> int:
        return self.form.step_limit(source_tokens, self.longest_target)
