import pytest
from faker import Faker

from vitrail.model.text.checks import find_faults
from vitrail.model.text.finishing import finish
from vitrail.model.text.glossary import Glossary


def read(translator, text):
    [source] = translator.model.reader.sources(text, Glossary({}))
    return source


@pytest.mark.parametrize(
    "marked",
    [
        "[Peter Baker]",
        "[Grace Hopper]",
        "[Kamya Brown]",
        "Thanks, [Veer Wilkinson]",
        "Thanks, [Harita Contractor]",
        "Dear Valued Customer,",
        "[Canada] Day",
        "[Zorblewick] Settings",
        "12 [Orchard Street]",
        "Dear [Rose],",
        "Best wishes, [Hope]",
        "[Mark] is late.",
        "Mark the date.",
        "Mark As Read",
        "Will [Tom] come?",
        "[Will Smith] is here.",
        "Hope is all we have this summer.",
        "Summer Sale",
        "Ask [April] about the [Apple] contract in June.",
        "[Amazon] bought [Green Valley Farms] on the Amazon.",
        "Hi [Pat], thanks!",
        "Apple pie is good.",
        "I met Mr. [Brown] in London.",
        "CALL [JANE MILLER] IN LONDON",
        "She left [Baker Street] for New Zealand.",
        "We pay [Northwind Traders] and the European Central Bank.",
        "He taught at [Harvard] University and NATO.",
        "[Oluwaseun Adebayo] met [Patrick O'Brien].",
        "I told [Tom] [Mary] was here.",
    ],
)
def test_which_words_are_names(translator, marked):
    text = marked.replace("[", "").replace("]", "")
    names = [guard.rendering for guard in read(translator, text).segment.guards if guard.kind == "name"]
    assert names == [part.partition("]")[0] for part in marked.split("[")[1:]]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Letter To Jane Miller", "letter to Jane Miller"),
        ("A Visit To The White House", "a visit to the White House"),
        ("Write To Zorblewick", "write to Zorblewick"),
        ("WE SAW PETER BAKER IN PARIS.", "We saw Peter Baker in Paris."),
        ("Do NOT USE MY CAR.", "Do not use my car."),
        ("The WHO said so.", "The WHO said so."),
    ],
)
def test_only_ordinary_words_are_lowered(translator, text, shown):
    assert read(translator, text).text.text == shown


@pytest.mark.parametrize(
    ("text", "written", "expected"),
    [
        ("I saw Hope Fisher.", "J'ai vu Lope Fisher.", "J'ai vu Hope Fisher."),
        ("I saw Tom.", "J'ai vu tom.", "J'ai vu Tom."),
        ("I saw Rose Wood.", "J'ai vu Rose du bois.", "hide"),
        ("Rose Wood", "Rose Wood du bois", "hide"),
        ("I saw Brennerud.", "Je l'ai vu.", "hide"),
        ("I saw Mars Brennerud.", "Mais je l'ai vu.", "hide"),
        ("I saw Europe's flag.", "J'ai vu le drapeau européen.", "J'ai vu le drapeau européen."),
        ("I saw London.", "J'ai vu Londres.", "J'ai vu Londres."),
    ],
)
def test_a_garbled_name_is_respelt_and_a_lost_one_is_hidden(translator, text, written, expected):
    reader, source = translator.model.reader, read(translator, text)
    faults = find_faults(reader, source, written)
    mended = finish(source, written, lambda span: (0, 0), reader.target_language, faults).text.text
    assert ("hide" if faults.guards else mended) == expected


@pytest.mark.parametrize(
    ("frame", "share"),
    [("{}", 0.94), ("Thanks, {}", 0.97), ("{} sold the house.", 0.985), ("We gave {} the old book.", 0.985)],
)
def test_the_real_network_keeps_nearly_every_persons_name(translator, frame, share):
    """Some cannot be told from ordinary words: Amber Ray, Brandy Baker."""
    people = Faker(["en_US", "en_GB", "en_IN", "de_DE", "pl_PL"])
    people.seed_instance(0)
    names = [f"{people.first_name()} {people.last_name()}" for _ in range(1000)]
    results = translator.translate_batch(map(frame.format, names), include=[])
    assert sum(name in str(result) for name, result in zip(names, results, strict=True)) >= share * len(names)


def test_a_word_that_does_not_exist_gives_way_to_the_sources(translator):
    words = ["gruelling", "flabbergasted", "bamboozled", "discombobulated", "curmudgeonly", "cantankerous", "squeamish"]
    texts = [f"After a long day at the office, the old man seemed rather {word} to all of us." for word in words]
    results = translator.translate_batch(texts)
    copied = [
        (word, each)
        for word, each in zip(words, results, strict=True)
        if any("copied" in repair for repair in each.sentences[0].repairs)
    ]
    assert copied
    assert all(word in each.translation for word, each in copied)
