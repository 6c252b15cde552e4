"""gettext's PO and POT. Empty entries are filled and marked fuzzy; the finished ones are its memory."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise

import polib
import regex

from vitrail.model.corpora.po import SHOW, finished_pairs, parse_po
from vitrail.model.formats.document import Document, Passage, Translated
from vitrail.model.text.languages import habits
from vitrail.model.text.markers import strip_markers
from vitrail.model.text.mnemonics import find_mnemonic, with_mnemonic
from vitrail.model.text.rewrite import Replacement, Span

_FIELD = r'msgstr(?:\[\d+\])?(?:\s*+"(?:[^"\\\n]|\\.)*+")++'
_MSGSTR = regex.compile(rf"(?m)(?<=^[ \t]*){_FIELD}(?:\s*+{_FIELD})*+")
_FLAGS = regex.compile(r"(?m)^(?P<flags>#,)|^(?=#\||[ \t]*msg(?:ctxt|id))")
_DIRECTIVE = regex.compile(r"%(?:\(\w+\)|\d+\$)?[-+ #0'I]*[\d*]*(?:\.[\d*]+)?[hlLqjzt]*[a-zA-Z%]|\$?\{[^{}]*\}")
_GAP = regex.compile(r"(?<=[^\s.!?])  +")  # between the columns of a command's help
# polib does not read an escape such as \033, and would write its backslash twice.
_UNREAD_ESCAPE, _ESCAPED_TWICE = regex.compile(r"(?<!\\)\\[0-7ax]"), regex.compile(r"\\(?=\\[0-7ax])")


class Catalogue(Document):
    def __post_init__(self) -> None:
        catalogue = parse_po(self.text, self.name, self.languages)
        self.own_pairs += finished_pairs(catalogue, self.languages)
        self._header = dict(catalogue.metadata)
        starts = [self.lines[max(0, (entry.linenum or 1) - 1)][0] for entry in catalogue]
        self._header_end = starts[0] if starts else len(self.text)
        self._empty: list[tuple[polib.POEntry, Span]] = []
        for entry, span in zip(catalogue, pairwise([*starts, len(self.text)]), strict=True):
            if entry.msgid and not (entry.obsolete or entry.msgstr or any(entry.msgstr_plural.values())):
                self._empty.append((entry, span))
                self.passages += (self._passage(source, span) for source in _sources(entry))

    def _passage(self, source: str, span: Span) -> Passage:
        language = habits(self.languages[0])
        if (place := find_mnemonic(source, language)) is not None:
            source = source[:place] + source[place + 1 :]
        marked = strip_markers(source, language)
        return Passage(span, replace(marked, plain=marked.plain.sub(_GAP, "\n")))

    def changes(self, translations: Sequence[Translated]) -> Iterator[Replacement]:
        header, remaining = self._new_header(), iter(zip(self.passages, translations, strict=True))
        forms = int(re.findall(r"nplurals *= *(\d\d?)", header["Plural-Forms"])[0])
        if self._empty and header != self._header:
            yield self._header_change(header)
        for entry, span in self._empty:
            passages, own = zip(*islice(remaining, len(_sources(entry))), strict=True)
            texts = [self._with_mnemonic(source, each.text) for source, each in zip(_sources(entry), own, strict=True)]
            old, flags = _MSGSTR.search(self.text, *span), _FLAGS.search(self.text, *span)
            if not (old and flags and _keeps_directives(entry, texts)):
                self.left_out.append(passages[0])
                continue
            if not entry.fuzzy:
                yield *flags.span(), "#, fuzzy," if flags["flags"] else f"#, fuzzy{self.line_end}"
            plurals = [texts[0] if form == 0 < forms - 1 else texts[-1] for form in range(forms)]
            fields = (
                {f"msgstr[{form}]": text for form, text in enumerate(plurals)}
                if entry.msgid_plural
                else {"msgstr": texts[0]}
            )
            new = self.line_end.join(self._field(*each) for each in fields.items())
            yield *old.span(), _ESCAPED_TWICE.sub("", new) if _UNREAD_ESCAPE.search(self.text, *span) else new

    def _with_mnemonic(self, source: str, translation: str) -> str:
        place = find_mnemonic(source, habits(self.languages[0]))
        return (
            translation
            if place is None
            else with_mnemonic(translation, source[place], source[place + 1], habits(self.languages[1]))
        )

    def _new_header(self) -> dict[str, str]:
        """A template names no language, character set or plural forms."""
        header, code = dict(self._header), self.languages[1]
        header["Language"] = header.get("Language") or code
        if not header.get("Content-Type", "").lower().endswith("utf-8"):
            header["Content-Type"] = "text/plain; charset=UTF-8"
        if not re.search(r"nplurals *= *[1-9]", header.get("Plural-Forms", "")):
            header["Plural-Forms"] = habits(code).plural_forms
        return header

    def _header_change(self, header: dict[str, str]) -> Replacement:
        field = self._field("msgstr", "".join(f"{name}: {value}\n" for name, value in header.items()))
        if old := _MSGSTR.search(self.text, 0, self._header_end):
            return *old.span(), field
        return 0, 0, self.line_end.join(['msgid ""', field, "", ""])

    def _field(self, name: str, text: str) -> str:
        lines = [f'"{polib.escape(line)}"' for line in regex.findall(r"[^\n]*\n|[^\n]+", text)]
        return f"{name} " + self.line_end.join(lines if len(lines) == 1 else ['""', *lines])


def _sources(entry: polib.POEntry) -> list[str]:
    return [text.translate(SHOW) for text in (entry.msgid, entry.msgid_plural) if text]


def _keeps_directives(entry: polib.POEntry, texts: list[str]) -> bool:
    """A program may crash on a format string that asks for other arguments."""

    def directives(text: str) -> tuple[list[str], list[str]]:
        found = _DIRECTIVE.findall(text)
        return sorted(found), [each for each in found if not regex.match(r"%\(|%\d+\$|%%|\$?\{\w", each)]

    is_format = any(flag.endswith("-format") and not flag.startswith("no-") for flag in entry.flags)
    return not is_format or list(map(directives, _sources(entry))) == list(map(directives, texts))
