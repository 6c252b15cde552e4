"""Each language's habits, in a file of its own."""

import functools
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vitrail.model.text.languages.language import Language


@functools.cache
def habits(code: str) -> Language:
    from vitrail.model.text.languages.english import English
    from vitrail.model.text.languages.french import French
    from vitrail.model.text.languages.language import Language

    return {"en": English, "fr": French}.get(code, Language)(code)
