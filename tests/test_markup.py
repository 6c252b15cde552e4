import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vitrail.model import Translator
from vitrail.model.errors import TooLargeError


def html(translator, text, **options):
    return translator.translate(text, format="html", **options).translation


@pytest.mark.parametrize(
    "text",
    [
        "<script>if (a<b) say('<p>The cat</p>')</script>",
        "<style>p::after { content: 'The cat' }</style>",
        "<pre>the cat\n  the dog</pre>",
        "<!DOCTYPE html><!-- The cat is here. -->",
        "<textarea>The cat</textarea>",
        '<p lang="fr-CA">The cat</p><span xml:lang=de>The dog</span>',
        "<?php if ($a->b) { echo 'The cat'; } ?>",
        "<a href='never closed>The cat",
    ],
)
def test_what_is_not_prose_is_left_alone(translator, text):
    assert html(translator, text) == text


@pytest.mark.parametrize(
    "code",
    [
        "{% if a > 1 %}",
        '{{ a < b ? "x" : "y" }}',
        "<%= a && b %>",
        "<?= $a->b ?>",
        "@if ($a > 1)",
        "{#if a > 1}",
        "H<sub>2</sub>O",
        "9<sup>2</sup>",
    ],
)
def test_template_code_and_indices_come_back_byte_for_byte(translator, code):
    translation = html(
        translator, f'<p {{% if a > 1 %}}id="<?= $a["b"] ?>"{{% endif %}}>We saw {code} in the house.</p>'
    )
    assert translation.startswith('<p {% if a > 1 %}id="<?= $a["b"] ?>"{% endif %}>')
    assert code in translation
    assert "house" not in translation


def test_a_part_in_the_source_language_is_found_inside_another(translator):
    page = '<html lang="fr"><p>{0}</p><div lang="fr"><p lang="en">{0}</p></div></html>'
    assert html(translator, page.format("I am cold.")) == page.format(html(translator, "I am cold."))


def test_text_never_becomes_markup(translator):
    translation = html(
        translator, "<p>The cat wrote &lt;script&gt;x&lt;/script&gt; &amp; left.</p>", glossary={"cat": "<img src=x>"}
    )
    assert re.findall(r"<[^>]*>", translation) == ["<p>", "</p>"]
    assert "&lt;script&gt;" in translation
    assert "&lt;img src=x&gt;" in translation


def test_alternatives_are_escaped_too(translator):
    result = translator.translate("He wrote &lt;b&gt; in <code>x</code>.", format="html", alternatives=2)
    assert all("&lt;b&gt;" in each.translation for each in result.sentences[0].alternatives)
    assert all("<code>x</code>" in each.translation for each in result.sentences[0].alternatives)


def test_a_tutorial_model_loses_no_markup():
    assert "<img src=x>" in html(Translator.load("tutorial-attention"), "I <img src=x> won.")


def test_token_spans_point_into_both_documents(translator):
    text = "<p>He has a <b>red</b>\n car &amp; a dog.</p>"
    result = translator.translate(text, format="html")
    [sentence] = result.sentences
    assert {"red", "car", "&amp;"} <= {text[slice(*token.span)] for token in sentence.source_tokens[:-1]}
    written = [token for token in sentence.target_tokens if token.text.strip("▁").isalpha()]
    assert [result.translation[slice(*token.span)] for token in written] == [token.text.strip("▁") for token in written]


def test_bottomless_nesting_is_refused(translator):
    with pytest.raises(TooLargeError, match="256 deep"):
        html(translator, "<b>" * 5000 + "cat")


class Balance(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.open, self.seen = [], set()
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.open.append(tag)
        self.seen.add((tag, *attributes))

    def handle_endtag(self, tag):
        assert self.open.pop() == tag


WORDS = st.sampled_from(
    ["the red car ", "I see ", "a house. ", "It ", "is old", ", ", " ", "", "&lt;", "<code>x</code>", "{n} "]
)
TREES = st.recursive(
    WORDS,
    lambda inner: st.builds(
        lambda tag, number, parts: f'<{tag} class="c{number}">{"".join(parts)}</{tag}>',
        st.sampled_from(["b", "i", "a", "span", "div"]),
        st.integers(0, 99),
        st.lists(inner, max_size=3),
    ),
    max_leaves=6,
)


@given(st.lists(TREES, max_size=5).map("".join))
def test_balanced_markup_stays_balanced_and_none_is_lost(translator, text):
    after = Balance(html(translator, text))
    assert (after.open, after.seen) == ([], Balance(text).seen)


@given(
    st.lists(
        st.sampled_from(
            ["<b>", "</b>", "<i>", "</i>", "<p>", "</", "<", "&", "cat ", "The dog. ", "<!--", "\U000f0001"]
        ),
        max_size=12,
    )
)
def test_broken_markup_is_survived(translator, parts):
    text = "".join(parts)
    assert html(translator, text).count("\U000f0001") == text.count("\U000f0001")
