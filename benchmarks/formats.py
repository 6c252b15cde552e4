"""Each file format beside the same sentences as plain lines, at a usual size and at ten times it."""

import html
import textwrap
from collections.abc import Callable
from functools import partial
from itertools import batched

import polib

from benchmarks.inputs import Inputs
from benchmarks.side_by_side import seconds

_USUAL = 30  # sentences


def _paragraphs(lines: list[str]) -> str:
    return "\n\n".join(
        textwrap.fill(" ".join(three), 72, break_on_hyphens=False) for three in batched(lines, 3, strict=False)
    )


def _marked(lines: list[str], mark: str) -> list[str]:
    """One sentence in five has a word in inline markup."""
    split = (line.partition(" ") for line in lines)
    return [f"{mark.format(word) if place % 5 == 0 else word} {rest}" for place, (word, _, rest) in enumerate(split)]


def _cues(lines: list[str]) -> str:
    cues = ("\n".join(rows) for line in lines for rows in batched(textwrap.wrap(line, 42), 2, strict=False))
    return "".join(
        f"{n}\n00:{n // 60:02}:{n % 60:02},000 --> 00:{n // 60:02}:{n % 60:02},900\n{cue}\n\n"
        for n, cue in enumerate(cues, 1)
    )


def _xliff(lines: list[str]) -> str:
    sources = _marked([html.escape(line, quote=False) for line in lines], '<g id="1">{}</g>')
    units = "".join(
        f'<trans-unit id="{n}"><source>{source}</source></trans-unit>\n' for n, source in enumerate(sources)
    )
    return f'<xliff version="1.2"><file source-language="en"><body>{units}</body></file></xliff>'


_WRITERS: dict[str, Callable[[list[str]], str]] = {
    "txt": _paragraphs,
    "md": lambda lines: _paragraphs(_marked(lines, "[{}](x)")),
    "html": lambda lines: "".join(f"<p>{line}</p>\n" for line in _marked(list(map(html.escape, lines)), "<b>{}</b>")),
    "po": lambda lines: "".join(f'msgid "{polib.escape(line)}"\nmsgstr ""\n\n' for line in dict.fromkeys(lines)),
    "xlf": _xliff,
    "srt": _cues,
}


def formats(inputs: Inputs, _: int) -> None:
    translator, ratios = inputs.translator, {suffix: list[float]() for suffix in _WRITERS}
    for count in (3, _USUAL, 10 * _USUAL):  # the first loads the parsers
        lines = inputs.many[:count]
        plain = seconds(partial(translator.translate, "\n".join(lines), include=[]))
        for suffix, write in _WRITERS.items():
            (file := inputs.folder / f"file.{suffix}").write_text(write(lines), encoding="utf-8")
            ratios[suffix].append(seconds(partial(translator.translate_file, file)) / plain)
    print(f"\nFiles, against their sentences as plain lines: {_USUAL} sentences, and ten times that")
    for suffix, each in ratios.items():
        print(f"  .{suffix:5}{each[1]:5.2f} x  {each[2]:5.2f} x")
