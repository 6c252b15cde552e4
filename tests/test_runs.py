"""Long runs of one kind of character. benchmarks/growth.py times them."""

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from vitrail.model.text.languages import habits
from vitrail.model.text.sentences import best_joint
from vitrail.model.text.syntax import GRAPHEME, find_syntax

FLAG = "🇫🇷"


@given(st.text("🇫🇷a👩\u200d\ufe0f\u0301\u0903\u1100\u1161 "))
def test_no_grapheme_is_cut(text):
    ends = {match.end() for match in regex.finditer(GRAPHEME, text)}
    assert ends <= {match.end() for match in regex.finditer(r"\X", text)}


@pytest.mark.parametrize("flags", [FLAG * 30_000, FLAG * 30_000 + "🇫\ufe0f"], ids=["even", "odd"])
def test_a_run_of_flags_is_one_step(flags):
    assert regex.findall(GRAPHEME, flags) == [flags]
    assert [guard.rendering for guard in find_syntax(f"Go {flags} team", habits("en"))] == [flags]
    assert best_joint(f"a{flags}b", (0, len(flags) + 2), "en") in (1, len(flags) + 1)
