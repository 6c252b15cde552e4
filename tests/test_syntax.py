import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vitrail.model.text.languages import habits
from vitrail.model.text.markers import strip_markers
from vitrail.model.text.syntax import find_syntax

ENGLISH = habits("en")
SPANS = [
    "https://example.org/a_(b)?c=1&d=%20#top",
    "www.example.co.uk/Green",
    "example.com/red-car",
    "first.last+tag@mail.example.com",
    "/usr/local/bin",
    "~/notes/to-do.txt",
    "src/app/main.py",
    r"C:\Program Files\App\log.txt",
    r"\\server\share\file",
    "report.pdf",
    ".gitignore",
    "@green_house",
    "#MondayMorning",
    "max_line_length",
    "getUserName",
    "os.path.join()",
    "std::vector",
    "ABC-1234",
    "v2.10.3",
    "#1234",
    "Ctrl+Shift+C",
    "E=mc²",
    "192.168.0.1",
    "550e8400-e29b-41d4-a716-446655440000",
    "2021-03-04",
    "+33 1 23 45 67 89",
    "--dry-run",
    "$HOME",
    "`rm -rf. The end`",
    "{name}",
    "{{ user.name }}",
    "${count}",
    "%s",
    "%(total).2f",
    "%1$d",
    "<br/>",
    "👩🏿‍🚀",
    "🇫🇷",
    "1️⃣",
    "❤️",
    "→",
    "東京タワー",
    "Москва",
    "مرحبا",
    "नमस्ते",
    "\ue000",
    "\uf8ff",
    "%.1f%%",
    "%*s",
    "%-5.2lf",
    ":attribute",
    ":heart:",
    "<%= name %>",
    "{{{city}}}",
    '{"a": {"b": 1}}',
    "[[page]]",
    "[name]",
    "[-1, 1]",
    "$(user)",
    "$x + y$",
    "a.txt",
    "Example.COM",
    "<jane@example.com>",
    "<your name>",
    "align:start",
    "10,11,12",
    "16:9",
    "1e-5",
    "$1",
    "origin/main",
    "foo(a, b)",
    'key="two words"',
    r"\textbf{this}",
    ":func:`len`",
    "a + b = 2",
    "4111 1111 1111 1111",
    "~=^_^=~x",
]


@pytest.mark.parametrize("span", SPANS)
def test_syntax_is_found_whole(span):
    for frame in ("See {} now.", "See {}.", "(See {}), please"):
        assert [guard.rendering for guard in find_syntax(frame.replace("{}", span), ENGLISH)] == [span]


@pytest.mark.parametrize(
    "text",
    [
        "He/she and/or we",
        "It has 20 users/day",
        "It is 3.5 km, i.e. 20% more",
        "The U.S. won't - or can't - go...",
        "A 1980s 5kg well-known 21st McDonald",
        "The input/output of J.K. Rowling's file(s), at $5/month or 5 mg/kg—so O'Brien said.",
        "NGOs' pre- and post-war 10-year-olds (aged 9-11) left at 3:30p.m., at -5°C, with US$1,200.50!",
    ],
)
def test_prose_is_no_syntax(text):
    assert find_syntax(text, ENGLISH) == []


@pytest.mark.parametrize("path", ["origin/main", "text/html"])
def test_a_number_does_not_make_a_unit_of_a_path(french, path):
    assert path in french(f"It gives 200 {path} at once.")


@given(st.lists(st.sampled_from(SPANS), min_size=1, max_size=14, unique=True), st.randoms(use_true_random=False))
def test_any_number_of_spans_come_back_exactly_once(french, spans, rng):
    joints = [" ", ", ", " and ", " or the old ", " with my ", " is in "]
    text = "Send " + "".join(span + rng.choice(joints) for span in spans) + "house."
    translation = french(text)
    assert [translation.count(span) for span in spans] == [text.count(span) for span in spans]


CODE = st.from_regex(r"[a-z]{1,6}(?:[_@#$%^=+\\:.][a-z0-9]{1,6}){1,3}|[@#$%:][a-z]{2,6}", fullmatch=True)


@given(CODE.filter(lambda code: not re.search(r"\\[nrth]|\A(e\.g|i\.e|[ap]\.m|ph\.d)\Z", code)))
def test_a_run_that_no_pattern_knows_comes_back(french, code):
    assert code in french(f"Please give {code} to the old man.")


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("Hello,{name}'s cat", ["{name}"]),
        ("{n}kg of it", ["{n}kg"]),
        ("Name* here", ["*"]),
        ("{dir}/file", ["{dir}/file"]),
    ],
)
def test_prose_that_is_glued_to_code_is_still_read(text, spans):
    assert [guard.rendering for guard in find_syntax(text, ENGLISH)] == spans


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("a <0>b <1>c</1></0>", "a b c"),
        ("**a _b c_ d**", "a b c d"),
        (r"a {\i1}b{\i0} [b]c[/b]", "a b c"),
        ('![a b](c.png "d") [e][f] [g h]', "a b e g h"),
        (r"a\nB\tC\Nunder\nthe end", "a\nB\nC\nunder\nthe end"),
        ("a{% if b %}c{{else}}d<br>e", "a\nc\nd\ne"),
        ("<s>$20</s><b>$15</b>", "$20 $15"),
        ("a {n, plural, offset:1 =0 {b {x}} other {{g, select, f {c} other {d}}}} e", "a \nb {x}\nc\nd\n e"),
        ("{ $n ->\n [one] a\n *[other] { $n } b\n}", "\n\n \n a\n \n { $n } b\n\n"),
        *((same, same) for same in (r"C:\new\table", r"docs\table \textbf", "__init__ a_b_c 2*3*4", "`*a*` [x] <b>a")),
    ],
)
def test_what_markers_leave_to_translate(text, plain):
    assert strip_markers(text, ENGLISH).plain.text == plain


@given(st.permutations(["%s", "%d", "%.2f", "{}"]))
def test_fields_that_are_filled_in_order_keep_it(french, fields):
    translation = french("{}'s old {} has {} red {} files.".format(*fields))
    assert sorted(fields, key=translation.index) == list(fields)


def test_a_french_apostrophe_never_quotes_an_icu_field(french):
    assert "'{" not in french("The {a} of {b} is that {c} has it, if {d} is the {e}.")
