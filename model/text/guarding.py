"""Which spans are guarded: syntax first, then a glossary's terms, then values, then names."""

from dataclasses import replace
from functools import partial

from vitrail.model.text.casing import is_shouted, is_title
from vitrail.model.text.glossary import Glossary
from vitrail.model.text.guards import Guard, count_whole, within, without_overlaps
from vitrail.model.text.languages.language import Language
from vitrail.model.text.names.finding import find_names
from vitrail.model.text.normalise import normalise
from vitrail.model.text.rewrite import Rewrite
from vitrail.model.text.syntax import find_syntax
from vitrail.model.text.values.reading import find_values


def guard_line(
    line: str, glossary: Glossary, languages: tuple[Language, Language], *, latin: bool, has_tags: bool
) -> list[Guard]:
    """All but names, which can be told only once it is known where sentences begin."""
    normal = normalise(Rewrite(line), "pieces", "")
    syntax, terms = (
        find_syntax(normal.text, languages[0], latin=latin, has_tags=has_tags),
        list(glossary.find(normal.text)),
    )
    # A term wins over an identifier that it spells out, but not over a URL that it is a part of.
    covered = {guard for term in terms for guard in within(syntax, (term.start, term.end))}
    guards = without_overlaps([guard for guard in syntax if guard not in covered], terms)
    rest = Rewrite(normal.text).replace((each.start, each.end, "\0" * (each.end - each.start)) for each in guards)
    guards = without_overlaps(guards, find_values(rest.text, *languages))

    def in_line(guard: Guard) -> Guard:
        moved = guard.moved_to(normal.to_original((guard.start, guard.end)))
        return moved if guard.can_be_checked else replace(moved, rendering=line[moved.start : moved.end])

    return list(map(in_line, guards)) if normal.passes else guards


def prose_of(sentence: str, guards: list[Guard]) -> Rewrite:
    """In normal form, with just a digit for each guard."""
    return normalise(Rewrite(sentence).replace((guard.start, guard.end, "0") for guard in guards), "pieces", "")


def guard_names(prose: Rewrite, language: Language) -> list[Guard]:
    text = prose.text
    shouted = is_shouted(text, language) and len(text.title()) == len(text)
    spans = find_names(text.title() if shouted else text, language, is_headline=shouted or is_title(text, language))
    names = {prose.to_original(span): text[slice(*span)] for span in spans}
    return [Guard(*span, name, "name", partial(count_whole, name)) for span, name in names.items()]
