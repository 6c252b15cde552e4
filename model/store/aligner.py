"""The coefficients of the word aligner's two regressions, which `tools/fit_aligner.py` fits."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, FiniteFloat, TypeAdapter

ALIGNER = "aligner.json"
BY_HEADS = Path(__file__).with_name("by_heads")  # holds the one for networks that attend with several heads

Coefficients = tuple[
    Annotated[list[FiniteFloat], Field(min_length=16, max_length=16)],
    Annotated[list[FiniteFloat], Field(min_length=25, max_length=25)],
]

read_coefficients = TypeAdapter[Coefficients](Coefficients).validate_json
