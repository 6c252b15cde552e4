from datetime import date
from decimal import Decimal
from itertools import pairwise

import pytest
from babel.dates import format_date
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st
from unicode_rbnf import RbnfEngine

from vitrail.model.text.languages import habits
from vitrail.model.text.values.comparing import compare_values
from vitrail.model.text.values.reading import find_values

EN, FR = habits("en"), habits("fr")
SPELL = {code: RbnfEngine.for_language(code) for code in ("en", "fr")}


def spelt(number, code):
    return SPELL[code].format_number(number, ruleset_names=["spellout-numbering"]).text


def is_kept(source, translation, languages):
    found = compare_values(list(find_values(source, *languages)), source, translation, languages)
    return not (found.lost or found.corrections or found.has_invented)


def renderings(source, languages=(EN, FR)):
    return [guard.rendering for guard in find_values(source, *languages)]


@pytest.mark.parametrize(
    ("english", "rendering", "right", "wrong"),
    [
        ("$1,250.50", "1 250,50 $", ["1250,5 dollars", "$1 250,50"], ["1,250,50 $", "1 250,50 euros", "1 250,50"]),
        (
            "£3.2bn",
            "3,2 milliards de livres sterling",
            ["3 200 millions £", "3,2 milliards de livres"],
            ["3,2 millions de livres", "3,2 billions de livres"],
        ),
        ("€1 million", "1 million d'euros", ["1 000 000 €", "un million d'euros"], ["1 euro"]),
        ("$20k", "20 000 $", [], ["20 $"]),
        ("$-50", "-50 $", ["moins 50 dollars"], ["50 $"]),
        ("-£7", "-7 £", [], ["7 £", "-7 lb"]),
        ("R$500", "500 R$", [], ["500 $"]),
        ("US$40", "40 US$", ["40 $ US", "40 dollars américains"], ["40 $"]),
        ("CHF 9.50", "9,50 CHF", [], ["9,50 €"]),
        ("2 trillion", "2 000 milliards", ["2 billions"], ["2 milliards"]),
        ("30%", "30 %", ["30%", "trente pour cent"], ["3 %", "130 %", "30", "-30 %"]),
        ("0.25 mg", "0,25 mg", ["0,25 milligramme"], ["0,25 g", "25 mg", "0.25 mg"]),
        ("5 miles", "5 miles", ["5 milles"], ["5 km"]),
        ("5 mi", "5 miles", [], ["5 mètres"]),
        ("500 sq ft", "500 pieds carrés", ["500 pi²"], ["500 pieds"]),
        ("8 GB", "8 Go", ["8 gigaoctets"], ["8 Mo"]),
        ("40 dB", "40 dB", [], ["40", "40 db"]),
        ("-5°C", "-5 °C", ["moins 5 degrés Celsius"], ["5 °C", "-5 °F"]),
        ("5 euro cents", "5 centimes d'euro", ["5 cents"], ["5 euros"]),
        ("3:30 pm", "15 h 30", ["15h30", "3 h 30 de l'après-midi"], ["3h30", "15 h"]),
        ("10:45:30 pm", "22 h 45 min 30 s", ["22:45:30"], ["10:45:30", "22 h 45"]),
        ("12 a.m.", "0 h", ["minuit"], ["midi", "12 h"]),
        ("at 14:00", "14:00", ["14 h", "14h00", "14 heures"], ["14 h 30", "4 h"]),
        ("a 16:10", "16:10", [], ["16 h 10"]),
        ("the 1980s", "années 1980", ["les années 80"], ["les années 90"]),
        ("21st", "21e", ["XXIe", "le 21"], ["12e"]),
        ("the thirteenth", "treizième", ["13e"], ["troisième"]),
        ("2.5 million", "2,5 millions", ["2,5 millions de gens"], ["2,5 millions d'euros", "2,5 milliards"]),
        ("3", "3", ["trois"], ["33", "3,5", "treize", "3 et 4"]),
        ("ninety-six", "quatre-vingt-seize", ["96", "nonante-six"], ["90-six", "quatre-vingt-six"]),
        ("twenty-one", "21", ["vingt et une"], ["vingt"]),
        ("fifteen hundred", "mille cinq cents", ["quinze cents"], ["quinze"]),
        ("nineteen eighty-four", "1984", [], ["19 84"]),
        ("two and a half", "2,5", ["deux et demi"], ["deux"]),
        ("three point five", "3,5", ["trois virgule cinq"], ["trois"]),
        ("007", "007", [], ["7"]),
        ("version 2.10", "2.10", [], ["2,10", "2.1"]),
        ("3.10", "3.10", [], ["3,10"]),
        ("Aug 3", "3 août", ["3 août"], ["3 avril", "13 août"]),
        ("the 1st of May", "1er mai", ["premier mai"], ["1er mars"]),
        ("on Sat", "samedi", [], ["dimanche"]),
    ],
)
def test_what_counts_as_keeping_a_value(english, rendering, right, wrong):
    source = f"So {english} now"
    assert renderings(source) == [rendering]
    for french in (rendering, *right):
        assert is_kept(source, f"C'est {french} ici.", (EN, FR)), french
    for french in wrong:
        assert not is_kept(source, f"C'est {french} ici.", (EN, FR)), french


@pytest.mark.parametrize(
    ("french", "rendering", "right", "wrong"),
    [
        ("15 euros", "15 euros", ["€15", "fifteen euros"], ["1,5 euro", "1.5 euros", "15 dollars"]),
        ("1 250,50 €", "€1,250.50", ["1250.5 euros"], ["€1,250,50", "€1.250"]),
        ("3,5 %", "3.5%", ["3.5 percent"], ["35%", "3,5%"]),
        ("2 milliards de dollars", "2 billion dollars", ["$2bn"], ["$2 million"]),
        ("quatre-vingt-dix-sept", "ninety-seven", ["97"], ["eighty-seven"]),
        ("15 h 30", "3:30 pm", ["15:30"], ["3:30 am", "5:30 pm"]),
        ("1er août", "August 1", ["the first of August", "Aug. 1st"], ["April 1"]),
        ("jeudi", "Thursday", ["Thu"], ["Tuesday"]),
        ("5 livres", "5", ["5 books", "5 pounds", "five books"], ["6 books"]),
        ("8 Go", "8 GB", [], ["8 MB"]),
        ("3.10", "3.10", [], ["3.1"]),
        ("XIXe", "19th", ["nineteenth"], ["20th"]),
    ],
)
def test_french_to_english_has_the_same_guarantees(french, rendering, right, wrong):
    source = f"Voici {french} ici"
    assert renderings(source, (FR, EN)) == [rendering]
    for english in (rendering, *right):
        assert is_kept(source, f"So {english} here.", (FR, EN)), english
    for english in wrong:
        assert not is_kept(source, f"So {english} here.", (FR, EN)), english


@pytest.mark.parametrize(
    ("english", "french"),
    [
        ("from 7 to 9 pm", ["19 h", "21 h"]),
        ("11-1 pm", ["11 h", "13 h"]),
        ("from 10 to 2 am", ["22 h", "2 h"]),
        ("1:30-3:30 pm", ["13 h 30", "15 h 30"]),
        ("Mon-Fri, Sat and Sun", ["lundi", "vendredi", "samedi", "dimanche"]),
        ("Tue, Mar 9", ["mardi", "9 mars"]),
        ("In May 5 people left", ["mai", "5"]),
        ("No one sat in the sun for a second, and at first hundreds may march.", []),
        ("Theresa May read the Sunday Times to Jan.", []),
    ],
)
def test_values_are_read_in_their_context(english, french):
    assert renderings(english) == french


@pytest.mark.parametrize(
    ("english", "french"),
    [("$30 to $40", "30 à 40 dollars"), ("2-3 million", "2 à 3 millions"), ("May 5 to May 7", "du 5 au 7 mai")],
)
def test_a_range_may_say_its_unit_once(english, french):
    assert is_kept(english, french, (EN, FR))


def test_a_number_that_may_be_an_idiom_is_not_overwritten():
    found = compare_values(list(find_values("two weeks", EN, FR)), "two weeks", "quatorze jours", (EN, FR))
    assert (len(found.lost), found.corrections) == (1, [])


def test_between_other_languages_the_digits_must_survive():
    [guard] = find_values("It is 1,250.50 now", EN, habits("de"))
    assert (guard.rendering, guard.count_in("1.250,50"), guard.count_in("1.250,5")) == ("1,250.50", 1, 0)


@given(st.integers(2, 999_999), st.integers(1, 50))
def test_numbers_in_words_are_read_in_both_languages(number, error):
    english, french = (f"{spelt(number, code)} kg" for code in ("en", "fr"))
    assert is_kept(english, french, (EN, FR))
    assert not is_kept(english, f"{spelt(number + error, 'fr')} kg", (EN, FR))
    assert is_kept(french, english, (FR, EN))


FRAMES = st.sampled_from(["We paid {} for it.", "The answer was {}, she said.", "They wrote {} on the old wall."])


@given(FRAMES, st.decimals(-(10**7), 10**7, places=2), st.sampled_from(["$", "€", "R$"]))
def test_the_real_network_keeps_an_amount(french, frame, number, currency):
    number = Decimal(f"{number:.2f}") + 0
    translation = french(frame.format(f"{currency}{number:,}"))
    written = format_decimal(number, "#,##0.##", locale="fr").replace("\u202f", "")
    assert written in translation.replace(" ", ""), translation
    assert {"$": "dollar", "€": "euro"}.get(currency, "R$") in translation or currency in translation


@given(FRAMES, st.integers(2, 9999))
def test_the_real_network_keeps_a_number_in_words(french, frame, number):
    translation = french(frame.format(f"{spelt(number, 'en')} dollars")).replace("-", " ")
    forms = spelt(number, "fr").replace("-", " "), f"{number:,}".replace(",", " "), str(number)
    assert any(f" {form} " in translation for form in forms), translation


@given(st.dates(date(1900, 1, 1), date(2099, 1, 1)), st.sampled_from(["EEE, MMM d, y", "EEEE d MMMM y", "MMMM d"]))
def test_the_real_network_keeps_a_date(french, day, form):
    translation = french(f"The letter came on {format_date(day, form, 'en')} with the others.").replace("1er ", "1 ")
    parts = ["d MMMM", *["y"] * ("y" in form), *["EEEE"] * ("E" in form)]
    assert all(f" {format_date(day, part, 'fr')}" in translation.lower() for part in parts), translation


@given(st.integers(1, 11), st.integers(1, 59))
def test_the_real_network_keeps_the_afternoon(french, hour, minute):
    translation = french(f"We left at {hour}:{minute:02} pm.").replace(" ", "").replace(":", "h")
    assert f"{hour + 12}h{minute:02}" in translation or f"{hour}h{minute:02}del'après" in translation, translation


@given(st.lists(st.tuples(st.integers(101, 10**9), st.integers(1, 9)), min_size=1, max_size=4))
def test_the_real_network_keeps_every_value(translator, numbers):
    text = "We counted " + ", then ".join(f"{whole:,}.{tenth}" for whole, tenth in numbers) + " in the end."
    translation = translator.translate(text).translation.replace(" ", "")
    assert all(f"{whole},{tenth}" in translation for whole, tenth in numbers), translation


PARTS = """0 1 12 24 007 1,000 1.5 3,5 .5 10:30 ٣ ½ 99999999999999999999999999 $ US$ % - : , . s st e h pm to à and
    point one first twenty hundred million millionth un neuf cents mille milliards de May Sat sept années noon XIXe"""
JUMBLES = st.lists(st.tuples(st.sampled_from(PARTS.split()), st.sampled_from(["", " ", "-"])).map("".join), max_size=6)


@settings(max_examples=400)
@given(JUMBLES.map("".join), JUMBLES.map("".join), st.sampled_from([(EN, FR), (FR, EN)]))
def test_any_jumble_is_read_into_values_that_do_not_overlap(source, written, languages):
    guards = list(find_values(source, *languages))
    found = compare_values(guards, source, written, languages)
    assert all(first.end <= second.start for first, second in pairwise(guards))
    assert all(first[1] <= second[0] for first, second in pairwise(sorted(found.corrections + found.spellings)))
