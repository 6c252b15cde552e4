import csv
import functools
import gzip
import http.server
import io
import json
import lzma
import threading
import zipfile
from compression import zstd

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import SHARED, needs_shared, toy_pairs, write_pairs
from vitrail.model.corpora.reading import open_corpus, read_glossary
from vitrail.model.errors import CorpusError

PAIRS = [("Yes, sir.", "Oui, monsieur."), ("It is hot.", "Il fait très chaud."), ("Go!", "Va ; vite !")]
EN_FR = ("en", "fr")


def lines(template, head=""):
    return head + "".join(template.format(en=en, fr=fr) for en, fr in PAIRS)


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return file.getvalue()


def tmx(body, doctype=""):
    return f'<?xml version="1.0"?>{doctype}<tmx version="1.4"><header/><body>{body}</body></tmx>'


def read(tmp_path, name, content, languages=EN_FR):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(open_corpus(tmp_path / name, languages).pairs)


TSV = lines("{en}\t{fr}\n")
UNIT = (
    '<tu><tuv xml:lang="de"><seg>Ja</seg></tuv><tuv xml:lang="FR-ca"><seg>{fr}</seg></tuv>'
    '<tuv lang="en_US"><seg>{en}</seg></tuv></tu>'
)
SAME_PAIRS = {
    "plain.tsv": TSV,
    "windows.TXT": "\ufeff" + TSV.replace("\n", "\r\n").rstrip(),
    "header.tsv": "English\tFrench\n" + TSV,
    "swapped.tsv": lines("{fr}\t7\t{en}\n", " FR-fr \tid\ten\n"),
    "roles.tsv": "Source text\tTarget text\n" + TSV,
    "credit.txt": lines("{en}\t{fr}\tCC-BY 2.0 (France) Attribution: tatoeba.org #1\n"),
    "gaps.tsv": "\n\t\t\n" + lines("\t{en}\t{fr}\t\n\n"),
    "titled.tsv": "My corpus\n\nen\tfr\n" + TSV,
    "commas.csv": lines('"{en}","{fr}"\n'),
    "excel.csv": lines('"{en}";"{fr}"\r\n', "\ufeffsep=;\r\nMy corpus;\r\n;\r\nAnglais;Français\r\n"),
    "semicolons.csv": lines('{en};"{fr}"\n'),
    "tabs.csv": TSV,
    "quoted.tsv": lines('"{en}"\t"{fr}"\n', '"en"\t"fr"\n'),
    "keys.jsonl": "\n".join(json.dumps({"id": 1, "FR": fr, "en": en}) for en, fr in PAIRS) + "\n\n",
    "nested.jsonl": "\n".join(json.dumps({"translation": {"en": en, "fr": fr}}) for en, fr in PAIRS),
    "lists.jsonl.gz": gzip.compress("\n".join(map(json.dumps, PAIRS)).encode()),
    "challenge.txt": lines("eng\tfra\t{en}\t{fr}\n"),
    "challenge-reversed.txt": lines("fra_Latn\teng\t{fr}\t{en}\n", "Test set\n"),
    "export.tsv": "\ufeff" + lines("1276\t{en}\t456963\t{fr}\r\n"),
    "four-languages.tsv": lines("{fr}\t{en}\tJa\tSí\n", "fr\ten\tde\tes\n"),
    "french-header.csv": lines('"{fr}","{en}"\n', "Texte français,Texte anglais\n"),
    "french-phrases.csv": lines('"{fr}";"{en}"\n', "Traduction franc\u0327aise;Phrase en anglais\n"),
    "tabs.en-fr": TSV,
    "private.tmx": tmx(lines(UNIT).replace("FR-ca", "fr-x-corp").replace("en_US", "en-GB-oxendict")),
    "memory.tmx": tmx(lines(UNIT)),
    "utf16.tmx": tmx(lines(UNIT)).encode("utf-16"),
    "packed.tsv.xz": lzma.compress(TSV.encode()),
    "packed.tmx.ZST": zstd.compress(tmx(lines(UNIT)).encode()),
    "packed.tsv.zst": zstd.compress(TSV.encode()),
    "anki.zip": zipped(**{"_about.txt": "About", "fra.txt": TSV, "__MACOSX/._fra.txt": "x"}),
    "opus.zip": zipped(**{"README": "x", "a.fr": lines("{fr}\n"), "a.en": lines("{en}\n"), "a.xml": "<x/>"}),
}


@pytest.mark.parametrize("name", SAME_PAIRS)
def test_files_as_people_save_them_give_the_same_pairs(tmp_path, name):
    assert read(tmp_path, name, SAME_PAIRS[name]) == PAIRS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.tsv", TSV.encode() + "été\tx\n".encode("cp1252"), "line 4: this is not UTF-8"),
        ("a.tsv", TSV.encode("utf-16"), "line 1: this is not UTF-8"),
        ("a.tsv", "Yes\tOui\n".encode("utf-16-le"), "line 1: this has NUL bytes"),
        ("a.jsonl", '["Yes", "Oui"]'.encode("utf-16-be"), "line 1: this has NUL bytes"),
        ("a.tsv", lines("{en}\teng\t{fr}\tfra\n"), "line 2: the header's names recur"),
        ("a.ini", 'msgid "Yes, sir"\nmsgstr "Oui, monsieur"\n', ".ini is not a format of pairs"),
        ("a.en", "Yes, sir.\nNo, madam.\n", "two line-aligned files"),
        ("a.txt", lines("eng\tdeu\t{en}\t{fr}\n"), "line 1: the languages are en,de"),
        ("a.txt", lines("eng\tfra\t{en}\t{fr}\n") + "eng\tfra\tYes\n", "line 4: expected four columns"),
        ("a.tsv", TSV.replace("\n", "\r"), "line 1: a lone CR"),
        ("a.tsv", lines('"{en}"\t"{fr}"\n'), "line 1: every field is in quotes"),
        ("a.tsv", TSV + "no tab here\n", "line 4: there is no column 2"),
        ("a.tsv", TSV + "a\tb\tc\n", "line 4: there are more columns"),
        ("a.tsv", lines("1\t{en}\t{fr}\n"), "line 1: there are more columns"),
        ("a.tsv", "en\tde\n" + TSV, "line 1: the languages are en,de"),
        ("a.tsv", "en\tfr-FR\tfr-CA\na\tb\tc\n", "line 1: it is unclear which"),
        ("a.tsv", TSV + "en\tfr\n" + TSV, "line 4: this looks like a header"),
        ("a.txt", "One line.\nAnother line.\nYes, a third.\n", "line 1: no tab, comma or semicolon"),
        ("a.csv", "a,b;c\nd,e;f\n", "could be the separator"),
        ("a.csv", 'en,fr\na,b\n"open,c\nd,e\n', "line 3: a quoted field is malformed"),
        ("a.csv", "en,fr\nYes, sir,Oui\n", "line 2: there are more columns"),
        ("a.jsonl", '{"en": "a", "fr": "b"}\n{"en": "a"', "line 2: this is not one JSON value"),
        ("a.jsonl", '{"en": "a", "fr": 3}', "line 1: expected text"),
        ("a.tmx", tmx("\n<tu>"), "line 2: this is not well-formed"),
        ("a.tmx", tmx('<tu><tuv xml:lang="de"><seg>Ja</seg></tuv></tu>'), "the languages are de"),
        ("a.tsv.gz", gzip.compress(TSV.encode())[:-9], "Cannot read"),
        ("a.tsv.zst", zstd.compress(TSV.encode())[:-9], "Cannot read"),
        ("a.tsv.zst", TSV, "Cannot read"),
        ("a.zip", b"not a zip", "Cannot read"),
        ("a.zip", zipped(**{"a.tsv": TSV, "b.tsv": TSV}), "one file of pairs"),
        ("a.xlsx", b"PK", "save it as CSV"),
    ],
)
def test_a_faulty_file_is_refused_by_name_and_line(tmp_path, name, content, cause):
    with pytest.raises(CorpusError, match=cause) as refusal:
        read(tmp_path, name, content)
    assert name in str(refusal.value)


def test_only_lf_ends_a_line_and_a_quote_in_a_tsv_is_text(tmp_path):
    pairs = [('"Stop\u2028now', 'Arrête\x85là"'), ("a\rb", '"c"')]
    assert read(tmp_path, "a.tsv", "".join(f"{en}\t{fr}\n" for en, fr in pairs)) == pairs
    assert read(tmp_path, "a.csv", "en,fr\na\rb,c\u2028d\n") == [("a b", "c\u2028d")]


CELLS = st.text(st.sampled_from('ab é,;"\n|'), min_size=1, max_size=8).map(
    lambda text: f"x{text}y".replace(" \n", "\n")
)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5), st.sampled_from(",;"))
def test_any_csv_with_a_header_is_read_back(tmp_path_factory, pairs, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("en", "fr"), *pairs])
    found = read(tmp_path_factory.mktemp("csv"), "a.csv", file.getvalue())
    assert [tuple(cell.split() for cell in pair) for pair in found] == [
        tuple(cell.split() for cell in pair) for pair in pairs
    ]


def test_two_aligned_files_in_either_order_with_a_repeat_count(tmp_path):
    english, french = tmp_path / "a.en", tmp_path / "a.fr.gz"
    english.write_text(lines("{en}\n") + "\n")
    french.write_bytes(gzip.compress(lines("{fr}\r\n").encode()))
    for spec in (f"{english},{french}:3", f"{french},{english}:3"):
        corpus = open_corpus(spec, EN_FR)
        assert (list(corpus.pairs), corpus.repeat) == (PAIRS, 3)
    with pytest.raises(CorpusError, match="the languages are en,fr, not en,de"):
        open_corpus(f"{english},{french}", ("en", "de"))
    english.write_text(lines("{en}\n") + "One more.\n")
    with pytest.raises(CorpusError, match=r"a\.en, line 4: .*a\.fr\.gz has no such line"):
        list(open_corpus(f"{english},{french}", EN_FR).pairs)


def test_tmx_inline_codes_are_not_words(tmp_path):
    english = "A <bpt>&lt;b&gt;</bpt>red<ept>&lt;/b&gt;</ept> <hi>car</hi><ph>&lt;br/&gt;</ph>here<!-- x -->."
    assert read(tmp_path, "a.tmx", tmx(UNIT.format(en=english, fr="Oui"))) == [("A red car here.", "Oui")]


@pytest.mark.parametrize("code", ['<it pos="begin">&lt;p&gt;</it>', "<ut>\\par</ut>", "<ph/><ph/>"])
def test_a_lone_tmx_code_parts_words_but_not_a_word_from_its_punctuation(tmp_path, code):
    english = "|One|two.|Three |four|.".replace("|", code)
    assert read(tmp_path, "a.tmx", tmx(UNIT.format(en=english, fr="Oui"))) == [("One two. Three four.", "Oui")]


PROSE = [
    (f"{english} {number}.", f"{french} {number}.")
    for number in range(4)
    for english, french in (
        ("My sister never drinks her coffee before she has walked the dog", "Ma sœur ne boit jamais son café le soir"),
        ("We would like to know when the next train leaves from platform", "Nous voulons savoir quand part le train"),
        ("The children were playing in the garden behind the house at number", "Les enfants jouaient dans le jardin"),
    )
]


def test_text_that_plainly_contradicts_the_languages_is_refused(tmp_path):
    file = write_pairs(tmp_path / "a.tsv", PROSE)
    assert list(open_corpus(file, EN_FR).pairs) == PROSE
    for languages in (("fr", "en"), ("en", "de")):
        with pytest.raises(CorpusError, match=r"a\.tsv: the text runs from English to French"):
            list(open_corpus(file, languages).pairs)


@pytest.mark.parametrize(
    ("pairs", "languages"),
    [
        (toy_pairs(500), EN_FR),
        (toy_pairs(500), ("fr", "en")),
        (PROSE, ("xx", "en")),
        (PROSE[:2], ("fr", "en")),
        ([(english, english.upper()) for english, _ in PROSE], ("fr", "en")),
        (PROSE + [pair[::-1] for pair in PROSE], ("fr", "en")),
    ],
)
def test_text_that_leaves_a_doubt_is_read(tmp_path, pairs, languages):
    assert list(open_corpus(write_pairs(tmp_path / "a.tsv", pairs), languages).pairs) == pairs


@pytest.mark.parametrize("definition", ['"inner"', 'SYSTEM "{secret}"'])
def test_tmx_expands_no_entity(tmp_path, definition):
    secret = tmp_path / "secret.txt"
    secret.write_text("inner")
    doctype = f"<!DOCTYPE tmx [<!ENTITY e {definition.format(secret=secret.as_uri())}>]>"
    with pytest.raises(CorpusError, match="&e; is not expanded"):
        read(tmp_path, "a.tmx", tmx(UNIT.format(en="&e;", fr="x"), doctype))


def test_tatoeba_is_downloaded_once_and_a_dtd_never(tmp_path, monkeypatch):
    (tmp_path / "fra-eng.zip").write_bytes(SAME_PAIRS["anki.zip"])
    (tmp_path / "deu-eng.zip").write_text("<html>Are you a robot?</html>")
    asked = []

    class Site(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Site, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{site.server_port}"
        monkeypatch.setenv("VITRAIL_TATOEBA_URL", url)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        assert list(open_corpus("tatoeba", EN_FR).pairs) == PAIRS
        assert list(open_corpus("tatoeba", ("fr", "en")).pairs) == [(fr, en) for en, fr in PAIRS]
        assert read(tmp_path, "a.tmx", tmx(lines(UNIT), f'<!DOCTYPE tmx SYSTEM "{url}/tmx14.dtd">')) == PAIRS
        assert asked == ["/fra-eng.zip"]
        for language, cause in (("de", "did not return a zip"), ("es", "Cannot download")):
            with pytest.raises(CorpusError, match=cause):
                open_corpus("tatoeba", ("en", language))
        site.shutdown()
    assert [path.name for path in (tmp_path / "cache/vitrail").iterdir()] == ["fra-eng.zip"]


@needs_shared
def test_the_public_files():
    data = SHARED / "data"
    assert sum(all(pair) for pair in open_corpus(data / "formats/tico19.tmx", EN_FR).pairs) == 100
    assert len(list(open_corpus(data / "formats/tico19-terms.csv", EN_FR).pairs)) == 336
    assert read_glossary(data / "formats/tico19-terms.csv", EN_FR)["active cases"] == "cas actifs"
    assert len(list(open_corpus(data / "train/tatoeba-deu.txt.xz", ("en", "de")).pairs)) == 169_197
    with pytest.raises(CorpusError, match="runs from English to French"):  # though it starts with the shortest lines
        list(open_corpus(data / "train/tutorial-fra.txt", ("fr", "en")).pairs)
