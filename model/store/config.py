"""What `config.json` says about a model."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveInt

from vitrail.model.network.design import AnyArchitecture, architecture_from
from vitrail.model.text.forms import FORMS, IMPORTED, TextForm
from vitrail.model.text.normalise import FormName

FORMAT_VERSION = 1

Precision = Literal["int8", "float32"]
Language = Annotated[str, Field(pattern=r"^[a-z]{2,3}$")]


class Origin(BaseModel):
    """Where an imported model came from."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    revision: str | None  # a local folder has none
    licence: str | None

    def credit(self) -> list[str]:
        """For a card."""
        return [
            "## Origin",
            "",
            f"- Model: `{self.name}`, whose own card describes its data and limits",
            f"- Revision: {f'`{self.revision}`' if self.revision else 'not known, as it came from a local folder'}",
            f"- Licence: {self.licence or 'its files state none; find out before you use or share it'}",
        ]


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
    architecture: Annotated[AnyArchitecture, BeforeValidator(architecture_from)]
    origin: Origin | None = Field(None, exclude_if=lambda origin: origin is None)

    @property
    def form(self) -> TextForm:
        return IMPORTED if self.origin else FORMS[self.text_form]

    @property
    def default_precision(self) -> Precision:
        """The tutorial's models are small, and are there to be read number by number."""
        return "int8" if self.form.spells_anything else "float32"

    def step_limit(self, source_tokens: int) -> int:
        return self.form.step_limit(source_tokens, self.longest_target)
