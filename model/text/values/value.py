"""What a number or a date means, whatever the language and however it is written."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, NamedTuple

# A label is digits that may be no quantity, such as a version or a ratio. It means only itself.
type Kind = Literal["amount", "ordinal", "label", "decade", "time", "date", "month", "weekday"]


class Value(NamedTuple):
    kind: Kind
    number: Decimal = Decimal(0)  # for a time, its seconds since midnight; for a date, its day
    unit: str = ""  # for a date, its month's number; for a label, its text

    @classmethod
    def of(cls, kind: Kind, number: int, unit: str = "") -> Value:
        return cls(kind, Decimal(number), unit)

    @property
    def is_bare(self) -> bool:
        return self.kind == "amount" and not self.unit


@dataclass(slots=True)
class Reading:
    """A value in a text, and enough of its form to write it in another language."""

    start: int
    end: int
    value: Value
    also: set[Value] = field(default_factory=set)  # the other values that it would be a fair translation of
    is_firm: bool = True  # "one" and "second" are often no numbers
    is_spelt: bool = False
    is_grouped: bool = False  # in thousands
    power: int = 0  # of ten, given by a word: 3.2 billion
    symbol: str = ""  # its unit, if that was written as a sign or an abbreviation
    half: Literal["", "am", "pm"] = ""
    plainly: str = ""  # the same in its own language, if a network would read that better

    def means(self, value: Value) -> bool:
        return value == self.value or value in self.also
