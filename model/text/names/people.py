"""People's names, many of which are also ordinary words: Bill, Hope, Baker."""

import regex

from vitrail.model.text.names.words import Word, known

_ENDS = regex.compile(r" ?(?:[,.!?]|\Z)")
_MOST_WORDS = 4


def person_at(run: list[Word], place: int) -> int:
    """How many of the run's words, from this place on, name a person."""
    word, rest = run[place], run[place + 1 : place + _MOST_WORDS]
    is_titled = place > 0 and run[place - 1].text in word.language.titles and _may_be_surname(word, run)
    is_given = word.text.split("-")[0] in known("given") or _is_given_here(run, place)
    if not (is_titled or is_given or _is_pair(run, place)):
        return 0
    if len(rest) == 1 and rest[0].text in known("given"):  # I told Tom Mary was here.
        return 1
    length = 1
    for following in rest:
        is_complete = word.in_headline and length > 1 and len(run[place + length - 1].text) > 1
        if not (following.is_name if is_complete else _may_be_surname(following, run)):
            break
        length += 1
    return length


def _is_given_here(run: list[Word], place: int) -> bool:
    word, language = run[place], run[place].language
    is_mostly_name = word.text in known("given_or_word")
    if not (is_mostly_name or word.text in known("word_or_given")):
        return False
    if place + 1 < len(run):
        asks = word.is_first and word.sentence.endswith("?") and run[place + 1].text in known("given")  # Will Tom come?
        if _is_surname(run[place + 1], run) and not asks:
            return True
    if word.before in language.greetings:
        return True
    if word.sentence.endswith(", ", 0, word.start) and _ENDS.match(word.sentence, word.end):  # Good night, Joy.
        return not word.is_translated
    if not word.capital_tells:
        return is_mostly_name and word.is_subject
    if any(other is not word and not other.is_first for other in run):  # the Summer Games
        return False
    if word.text.lower() in language.doubtful_calendar_words:  # "ask April", but "until April"
        return word.before not in language.function_words
    return word.before not in language.determiners and not word.is_translated


def _is_pair(run: list[Word], place: int) -> bool:
    """No list has every given name, but a surname or a greeting shows one up: Kamya Brown; Thanks, Veer Wilkinson."""
    if place + 2 != len(run):
        return False
    first, last = run[place:]
    if first.before in first.language.greetings:
        return first.is_name or last.is_name
    is_new = first.is_name and not first.language.lexicon.is_capitalised(first.text)  # not Canada Day
    return is_new and last.text in known("surnames")


def _is_surname(word: Word, run: list[Word]) -> bool:
    is_trade = word.text.endswith(("er", "man")) and len(run) == 2
    return is_trade or word.text in known("surnames") or word.text in word.language.lexicon.inner_names or word.is_name


def _may_be_surname(word: Word, run: list[Word]) -> bool:
    is_initial = len(word.text) == 1 and word.sentence.startswith(".", word.end)
    if is_initial or _is_surname(word, run):
        return True
    if word.text in word.language.descriptions or word.text.lower() in word.language.function_words:
        return False
    return not word.in_headline or (len(run) == 2 and not word.text.endswith(("s", "ed")))
