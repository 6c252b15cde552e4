import random
import struct
import subprocess

import pytest

from recipes.en_fr import filters, interface
from recipes.en_fr.mixture import WRITTEN
from recipes.en_fr.repository import Repository
from recipes.en_fr.variations import in_both_cases, with_placeholders
from vitrail.model.text.vocabulary import PLACEHOLDERS


@pytest.mark.parametrize(
    ("english", "french", "cause"),
    [
        ("((WN)) My sister has 3 cats.", "((WN)) Ma s<unk>ur a 3 chats.", None),
        ("My sister has 3 cats.", "", "empty"),
        ("My sister has 3 cats.", "Ma <unk> a 3 chats.", "unknown token"),
        ("my sister", "de ma sœur", "fragment"),
        ("Paris, 2019.", "Paris, 2019.", "copied"),
        ("My sister has 3 cats.", "Ma sister a 3 chats.", "not a French word"),
        ("My sister has 3 cats, and two very old dogs.", "Ma sœur a 3 chats.", "length ratio"),
        ('My sister has "3 cats".', 'Ma sœur a "3 chats.', "lost a quote or a bracket"),
        ("My sister has 3 cats.", "Ma sœur a 8 chats.", "changed a number, or looped"),
    ],
)
def test_the_teachers_failures_are_named(translator, monkeypatch, english, french, cause):
    monkeypatch.setattr(filters, "_french_words", lambda: {"soeur", "chats"})
    assert filters.failure(filters.mended((english, french)), translator.model.reader) == cause


def test_test_sentences_are_removed_however_they_are_dressed(tmp_path):
    (tmp_path / "a.tsv").write_text("I'm cold.\tJ'ai froid.\n")
    (tmp_path / "b.pairs").write_text("one two three four five six seven eight nine . ||| un\n")
    english = ["i’m COLD", "I'm cold today.", "He said: two three four five six seven eight nine, and left.", "one two"]
    kept = filters.HeldOut(tmp_path).absent([(text, "x") for text in english])
    assert [text for text, _ in kept] == ["I'm cold today.", "one two"]


def test_placeholders_stand_for_the_same_thing_on_both_sides():
    pair = "Mary bought 12 yellow tables", "Mary a acheté 12 tables jaunes"
    made = list(with_placeholders([pair] * 200, {"yellow": "jaunes", "tables": "tables"}, random.Random(0)))
    assert len(made) == 200
    for english, french in made:
        marks = [char for char in english if char in PLACEHOLDERS]
        assert "".join(marks) == PLACEHOLDERS[: len(marks)] == "".join(sorted(set(french) & set(PLACEHOLDERS)))
        assert ("yellow" in english) == ("jaunes" in french)
    assert any(PLACEHOLDERS[7] in english for english, _ in made)


def test_a_capitalised_word_keeps_its_own_translation():
    both = in_both_cases([("save", "sauver"), ("dog", "chien"), ("Save", "Enregistrer")])
    assert dict(both) == {"save": "sauver", "Save": "Enregistrer", "dog": "chien", "Dog": "Chien"}


@pytest.mark.parametrize("name", ["words", "phrases"])
def test_the_written_pairs_give_one_translation_each(name):
    lines = (WRITTEN / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    assert len(dict(line.split("\t") for line in lines)) == len(lines) > 1000


def test_interface_strings_are_paired_by_id(tmp_path, monkeypatch):
    for locale, texts in (("en-US", ["Open", "Remove $1"]), ("fr", ["Ouvrir", "Supprimer $1"])):
        first, second = (text.encode() for text in texts)
        offsets = 34, 34 + len(first), 34 + len(first + second)
        table = b"".join(struct.pack("<HI", key, offset) for key, offset in zip((7, 8, 0), offsets, strict=True))
        pak = struct.pack("<IB3xHH", 5, 1, 2, 1) + table + struct.pack("<HH", 9, 0) + first + second
        (tmp_path / f"{locale}.pak").write_bytes(pak)
    monkeypatch.setattr(interface, "LOCALES", tmp_path)
    assert interface.interface_pairs() == ([("Remove \ue000", "Supprimer \ue000")], [("Open", "Ouvrir")])


def test_a_repository_is_read_as_it_stood_at_its_commit(tmp_path):
    origin = tmp_path / "origin"

    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        return subprocess.check_output(["git", "-C", origin, *identity, *arguments], text=True).strip()

    origin.mkdir()
    git("init", "--quiet")
    for text in ("then", "now"):
        (origin / "a b.txt").write_text(text)
        (origin / "other.md").write_text(text)
        git("add", ".")
        git("commit", "--quiet", "--message", text)
    repository = Repository(origin.as_uri(), git("rev-parse", "HEAD~"))
    assert list(repository.texts("*.txt", tmp_path / "clones")) == ["then"]
