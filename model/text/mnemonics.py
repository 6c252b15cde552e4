"""The mark before a label's keyboard shortcut: _Open, E&xit, ~File."""

import regex

from vitrail.model.text.languages.language import Language
from vitrail.model.text.normalise import normal_form
from vitrail.model.text.syntax import find_syntax

_MARKED = regex.compile(r"""(?<![^\s("'-])(\p{L}*+)([_&~])(\p{L}++)(?![\w;=/]|\.\w)""")
_LONGEST_LABEL = 120


def find_mnemonic(label: str, language: Language) -> int | None:
    """Where its mark is. It is in a word of the language, and does not part two, as in max_size."""
    match = _MARKED.search(label) if len(label) <= _LONGEST_LABEL else None
    if match is None or label.count(match[2]) > 1:
        return None
    before, _, after = match.groups()
    parts_words = (
        min(len(before), len(after)) > 2 and language.is_word(before) and language.is_word(after) and before.islower()
    )
    is_word = language.is_word(before + after) or (before + after).istitle() or not (before or language.lexicon.words)
    return match.start(2) if (is_word or (not before and after.isupper())) and not parts_words else None


def with_mnemonic(label: str, mark: str, letter: str, language: Language) -> str:
    """Before the same letter, if the translation has it: best at the start of a word, and never inside a field."""
    normal = normal_form(label, "pieces", "")
    syntax = [guard.rendering for guard in find_syntax(normal, language) if not guard.can_be_checked]
    prose = label
    for span in syntax:
        prose = prose.replace(span, " " * len(span))
    for pattern in (rf"(?i)\b{regex.escape(letter)}", rf"(?i){regex.escape(letter)}", "[A-Za-z]"):
        if match := regex.search(pattern, prose):
            return label[: match.start()] + mark + label[match.start() :]
    return f"{label} ({mark}{letter.upper()})"
