"""Files, through an engine that writes what it reads with `ä` for `a`, and through the real network."""

import re
import subprocess

import polib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from markdown_it import MarkdownIt

from tests.copying import copying_translator
from tests.support import program, vitrail
from vitrail.model import VitrailError
from vitrail.model.corpora.reading import open_corpus
from vitrail.model.formats.registry import read_document
from vitrail.model.pipeline.options import Options

MARKDOWN = """---
title: a cat
---
# A cät and ![a cät](a.png "a cat")

> [!NOTE]
> The smäll cät säw **ä bläck** [cät][a] and `a cat` in <https://a.org/cat>.

- [ ] the cät\\
  the cät

      a cat

| cät | `a\\|cat` |
|---|---|

<p align="a cat">the cät</p>

[a]: a-cat.md
""".replace("and", "änd").replace("[a cät", "[ä cät")
PO = r"""# a cat
msgid ""
msgstr ""
"Content-Type: text/plain; charset=CHARSET\n"

#: a.c:1
msgctxt "menu"
msgid "_Open the file"
msgstr ""

#, c-format
msgid "%d file was copied to \"%s\".\n"
msgid_plural "%d files were copied to \"%s\".\n"
msgstr[0] ""
msgstr[1] ""

msgid "He has a _red car."
msgstr "Il a une _bagnole rouge."

#, fuzzy
msgid "The dog"
msgstr "Le chat"

msgid "She has a blue car."
msgstr ""

#~ msgid "Gone"
#~ msgstr ""
"""
XLIFF_1 = """<?xml version='1.0'?>
<x:xliff version='1.2' xmlns:x="urn:oasis:names:tc:xliff:document:1.2">
<x:file source-language="en-GB" original="é"><x:body>
  <x:trans-unit id="1"><x:source>The <x:g id="1">cat</x:g> &amp;
  <x:ph id="2">a cat</x:ph> <![CDATA[ran <3]]></x:source></x:trans-unit>
  <x:group translate="no"><x:trans-unit id="2"><x:source>The cat</x:source></x:trans-unit></x:group>
  <x:trans-unit id="3"><x:source>The dog</x:source><x:target state="final">Le toutou</x:target></x:trans-unit>
  <x:trans-unit id="4"><x:source>The dog</x:source><x:target state="new"/></x:trans-unit>
</x:body></x:file></x:xliff>"""
XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en"><file id="f"><unit id="1">
<segment><source>The <sc id="1"/>cat<ec startRef="1"/> saw <mrk id="m" translate="no">a cat</mrk></source></segment>
</unit></file></xliff>"""
CUES = """WEBVTT

NOTE a cat

a cat
00:01.000 --> 00:03.000 align:start
<v Anna><i>The old man told my friend that we
would visit the house</i>

00:03.100 --> 00:05.000
before the end of the year.

00:06.000 --> 00:08.000
- Is it <b>cold</b>?
- No.
"""


@pytest.fixture(scope="module")
def copier():
    return copying_translator()


def through(translator, text, format):
    document = read_document(text, "the file", format, ("en", "fr"))
    return translator.start_document(document, Options(include=[])).result()


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_only_markdowns_prose_changes(copier, line_end):
    expected = MARKDOWN.replace("\n", line_end)
    assert through(copier, expected.replace("ä", "a"), "markdown").text == expected


def tree(text):
    def flat(tokens):
        for token in tokens:
            if token.type not in ("text", "softbreak"):
                is_code = token.type in ("fence", "code_block", "code_inline")
                yield token.type, token.content * is_code, token.attrs.get("href") or token.attrs.get("src") or ""
                yield from flat(token.children or [])

    return sorted(flat(MarkdownIt().enable(["table", "strikethrough"]).parse(text + "\n\n[the map]: /m")))


PARTS = [
    "the red car ",
    "is old. ",
    "*the* ",
    "**an old house** ",
    "[a.txt](a), [b.txt](b) ",
    "[the map] ",
    "![a cat](c) ",
]
PARTS += [
    "`x` ",
    "_it_ ",
    "\\* ",
    "<b>new</b> ",
    "\n",
    "\n\n",
    "\n> ",
    "\n- ",
    "\n# ",
    "  \n",
    "1. ",
    "| ",
    "&amp; ",
    "*",
    "[",
]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(PARTS), max_size=12).map("".join))
def test_translated_markdown_parses_to_the_same_tree(translator, text):
    text += "\n\n[the map]: /m"
    result = translator.translate(text, format="markdown")
    assert tree(result.translation) == tree(text)
    for sentence in result.sentences:
        written = [
            token for token in sentence.target_tokens if token.text.strip("▁").isalpha() and not sentence.repairs
        ]
        assert all(result.translation[slice(*token.span)].lower() == token.text.strip("▁").lower() for token in written)


@pytest.mark.parametrize("format", ["markdown", "text"])
def test_a_wrapped_paragraph_is_translated_whole_and_wrapped_again(translator, french, format):
    lines = [
        "We would like to know whether the new office",
        "will be ready before the end of the month, as",
        "we must move.",
    ]
    output = through(translator, "".join(f"> {line}\n" for line in lines), format).text.splitlines()
    assert " ".join(line.removeprefix("> ") for line in output) == french(" ".join(lines))
    assert all(line.startswith("> ") and len(line) <= 47 for line in output)


def test_addresses_lists_verse_and_headers_keep_their_lines(copier):
    expected = """From: a cat <a@b.org>
Subject: Re: the cät
Date: a cat

the old cät
12 the färm

- the first cät säw the second cät neär the gäte
- the second cät

Roses äre red in the gärden when the evening wind is so cold
Sugär is sweet in the kitchen when the old cät is fäst äsleep
Nobody knows whät the river säys when it leäves the smäll town
"""
    assert through(copier, expected.replace("ä", "a"), "text").text == expected


def test_a_page_has_its_attributes_and_language_translated(copier):
    page = (
        """<html lang={}><meta name=description content="the c{a}t"><img alt='the c{a}t' src=cat>the c{a}t """
        '<input type=submit value="the c{a}t"><input value="the cat">'
        '<p translate=no title="the cat"></p><!-- <i title="the cat"> -->'
    )
    assert through(copier, page.format("en", a="a"), "html").text == page.format('"fr"', a="ä")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_catalogue_is_filled_from_its_own_memory_and_compiles(translator, tmp_path, line_end):
    output = through(translator, PO.replace("\n", line_end), "po").text
    (tmp_path / "fr.po").write_bytes(output.encode())
    subprocess.run(
        [program("msgfmt"), "-c", "--use-fuzzy", "-o", "-", tmp_path / "fr.po"], check=True, capture_output=True
    )
    label, plural, finished, fuzzy, new, obsolete = polib.pofile(str(tmp_path / "fr.po"))
    assert [each.fuzzy for each in (label, plural, finished, fuzzy, new, obsolete)] == [
        True,
        True,
        False,
        True,
        True,
        False,
    ]
    assert (label.msgstr.count("_"), fuzzy.msgstr, "bagnole" in new.msgstr) == (1, "Le chat", True)
    assert ["fichiers" in text for text in plural.msgstr_plural.values()] == [False, True]
    kept = [line for line in PO.splitlines() if not re.match(r'msgstr|#,|"', line)]
    assert [line for line in output.split(line_end)[:-1] if not re.match(r'msgstr|#,|"', line)] == kept
    assert list(open_corpus(tmp_path / "fr.po", ("en", "fr")).pairs) == [
        ("He has a red car.", "Il a une bagnole rouge.")
    ]


def test_a_catalogue_without_a_header_gets_one_and_keeps_its_escapes(copier):
    entries = [r"\033[1m the cat", r"C:\\xy the cat"]
    output = through(copier, "".join(f'msgid "{each}"\nmsgstr ""\n\n' for each in entries), "po").text
    assert polib.pofile(output).metadata["Language"] == "fr"
    assert all(f'#, fuzzy\nmsgid "{each}"\nmsgstr "{each.replace("cat", "cät")}"' in output for each in entries)


def test_xliff_gains_targets_and_nothing_else_changes(copier, tmp_path):
    state = ' state="needs-review-translation" state-qualifier="mt-suggestion"'
    new = f'<x:target{state}>The <x:g id="1">cät</x:g> &amp; <x:ph id="2">a cat</x:ph> rän &lt;3</x:target>'
    expected = XLIFF_1.replace("]]></x:source>", f"]]></x:source>{new}").replace('"é"', '"é" target-language="fr"')
    output = through(copier, XLIFF_1, "xliff").text
    assert output == expected.replace('<x:target state="new"/>', f"<x:target{state}>Le toutou</x:target>")
    (tmp_path / "a.XLF").write_text(output)
    assert list(open_corpus(tmp_path / "a.XLF", ("en", "fr")).pairs) == [("The dog", "Le toutou")]

    root = etree.fromstring(through(copier, XLIFF_2, "xliff").text)
    target = etree.tostring(root.find(".//{*}target"), encoding="unicode").partition(">")[2]
    assert target == 'The <sc id="1"/>cät<ec startRef="1"/> säw <mrk id="m" translate="no">a cat</mrk></target>'
    assert (root.get("trgLang"), root.find(".//{*}segment").get("state")) == ("fr", "translated")


def test_a_sentence_that_runs_over_cues_is_translated_whole_and_shared_out(translator, french):
    source, output = CUES.splitlines(), through(translator, CUES, "vtt").text.splitlines()
    spoken = [6, 7, 10, 13, 14]
    assert [place for place, (old, new) in enumerate(zip(source, output, strict=True)) if old != new] == spoken
    shares = [output[6].removeprefix("<v Anna><i>"), output[7].removesuffix("</i>"), output[10]]
    assert " ".join(shares) == french(
        "The old man told my friend that we would visit the house before the end of the year."
    )
    assert ("ami" in shares[0], "maison" in shares[1], "fin" in shares[2]) == (True, True, True)


def test_no_cue_is_left_empty():
    cues = "1\n0:00:01,0 --> 0:00:02,0\nyes and\nthen\n\n2\n0:00:02,0 --> 0:00:03,0\nyes\n"
    output = through(copying_translator(lambda _: "oui"), cues, "srt").text
    assert output == cues.replace("yes and\nthen", "oui").replace("yes", "oui")


@pytest.mark.parametrize(
    ("text", "format", "cause"),
    [
        (PO.replace('msgid "The dog"', 'msgid "The dog'), "po", "line 21: this string has no closing quote"),
        (PO.replace('msgid "The dog"', 'msgi "The dog"'), "po", "line 21"),
        (PO.replace('"Content', '"Language: de\\n"\n"Content'), "po", "en,de, not en,fr"),
        (XLIFF_2.replace("</unit>", ""), "xliff", "line 3: this is not well-formed"),
        (f'<!DOCTYPE x [\n<!ENTITY a SYSTEM "secret.txt">]>{XLIFF_2}', "xliff", "line 2: the entity a is not expanded"),
        (XLIFF_2.replace('"en"', '"de"'), "xliff", "de,fr, not en,fr"),
        ("<a>" * 300, "xliff", "nest more than 256"),
        ("<tmx/>", "xliff", "root element is <tmx>"),
        (CUES.replace("00:03.100 -->", "00:03.100 ->"), "vtt", "line 10: a cue should begin here"),
        ("From: a\nContent-Transfer-Encoding: base64\n\nYQ==", "text", "MIME message"),
    ],
)
def test_a_damaged_file_is_named_with_its_cause(copier, text, format, cause):
    with pytest.raises(VitrailError, match=f"the file.*{cause}"):
        through(copier, text, format)


def test_the_command_and_the_service_give_the_same_file(client, translator, tmp_path):
    source, output, review = tmp_path / "Read me é.MD", tmp_path / "out.md", tmp_path / "check.tsv"
    source.write_bytes("\ufeffI am cold.\r\n\r\n- It is *raining*.\r\n".encode())
    assert vitrail("translate", "-i", source, "-o", output, "--review", review).returncode == 0
    reply = client.post("/translate/file", files={"file": (source.name, source.read_bytes())})
    assert reply.content == output.read_bytes() == f"\ufeff{translator.translate_file(source).text}".encode()
    assert reply.headers["content-disposition"] == "attachment; filename*=UTF-8''Read%20me%20%C3%A9.fr.MD"
    assert sorted(row.partition("\t")[0] for row in review.read_text().splitlines()[1:]) == ["1", "3"]
    assert "put -i before it" in vitrail("translate", source).stderr


def test_a_failure_leaves_the_output_as_it_was(tmp_path):
    source, output = tmp_path / "a.srt", tmp_path / "b.srt"
    source.write_bytes(b"1\n00:00:01,000 --> 00:00:02,000\ncaf\xe9\n")
    output.write_text("old")
    assert "line 3: this is not UTF-8" in vitrail("translate", "-i", source, "-o", output).stderr
    assert "would destroy" in vitrail("translate", "-i", source, "-o", source).stderr
    assert (output.read_text(), len(list(tmp_path.iterdir()))) == ("old", 2)


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"json": {"text": "a"}}, 422, "field 'file'"),
        ({"files": {"file": ("a.docx", b"a")}}, 422, "No format goes with '.docx'"),
        ({"files": {"file": ("a.md", b"a")}, "data": {"glossary": "{"}}, 422, "glossary"),
        ({"files": {"file": ("a.md", b"a " * 300_000)}}, 413, "600,000 characters"),
    ],
)
def test_a_wrong_upload_is_refused(client, request_, status, cause):
    reply = client.post("/translate/file", **request_)
    assert (reply.status_code, cause in reply.json()["error"]) == (status, True)
