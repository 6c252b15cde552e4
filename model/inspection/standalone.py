"""A trace as one HTML file, which the page's own code draws with no service. `app/web/core/saved.js` reads the data."""

import base64
import hashlib
import html
import re
import zlib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
import orjson

from vitrail.model.engines.engine import Array
from vitrail.model.errors import InputError
from vitrail.model.inspection.bundling import bundle
from vitrail.model.network.points import LOGITS, Point
from vitrail.model.store.blueprint import Blueprint

_PARTS = 1000  # numbers are kept to the three decimals that the page shows
_LARGEST = 2**30  # in those parts; it stands for infinity
_SENTENCE_BYTES, _MOST_BYTES = 2_600_000, 12_000_000  # of packed numbers: for each sentence, and for all
_OF_DIAGRAMS = ("place", "residual", "softmax")  # operations
_UNDRAWN = ("tensors", "examples", "tree", "alternatives", "diagnosis")


def drawn_points(blueprint: Blueprint) -> list[str]:
    """What to trace for a whole file. Of the logits, which are too many, the page shows only the best."""
    return [name for name in blueprint.design.points if name != LOGITS]


def trace_html(reply: Mapping[str, Any], text: str, blueprint: Blueprint) -> str:
    """`reply` is `Translation.fields()`, and `text` its source. The file draws whichever points the reply holds.

    All data is compressed and in base 64, so no text of the user's is ever read as markup.
    """
    if not (sentences := reply.get("sentences")):
        raise InputError("This translation has no sentences that the network read, so there is no trace to draw.")
    config, points = blueprint.config, blueprint.design.points
    whole = [_whole_tensors(sentence, points) for sentence in sentences]
    left_out = _too_large(whole, points)
    tensors = [{name: tensor for name, tensor in own.items() if _in_any_layer(name) not in left_out} for own in whole]
    described = {
        **reply,
        "text": text,
        "left_out": left_out,
        "points": list(points.values()),
        "model": {
            "name": reply["model"],
            "family": config.architecture.family,
            "attention": config.architecture.has_attention,
            "languages": config.languages,
            "config": config.model_dump(mode="json"),
            "prefix": blueprint.prefix,
            "tensors": blueprint.design.shapes,
        },
        "sentences": [
            {name: value for name, value in sentence.items() if name not in _UNDRAWN}
            | {"shapes": [(name, tensor.shape) for name, tensor in own.items()]}
            for sentence, own in zip(sentences, tensors, strict=True)
        ],
    }
    return _template().substitute(
        _page_parts(),
        trace=_packed(orjson.dumps(described, option=orjson.OPT_SERIALIZE_NUMPY)),
        numbers=_packed(_as_planes([tensor for own in tensors for tensor in own.values()])),
    )


def in_frame(page: str) -> str:
    """For a notebook. The sandbox keeps the page and the notebook out of each other's scripts and styles."""
    style = "width: 100%; height: 720px; border: 0; resize: vertical"
    attributes = f'title="A Vitrail trace" sandbox="allow-scripts allow-downloads" style="{style}"'
    return f'<iframe {attributes} srcdoc="{html.escape(page)}"></iframe>'


def _whole_tensors(sentence: Mapping[str, Any], points: Mapping[str, Point]) -> dict[str, Array]:
    """A tensor that was cut to some `steps` does not say which, so it cannot be drawn. Nor can a pooled one."""
    if "source_words" in sentence:
        return {}
    steps = len(sentence["target_tokens"])
    return {
        name: tensor
        for name, tensor in sentence.get("tensors", {}).items()
        if name in points and name != LOGITS and (points[name].axes[0] != "step" or len(tensor) == steps)
    }


def _in_any_layer(name: str) -> str:
    return re.sub(r"\.\d+\.", ".*.", name)


def _too_large(tensors: Sequence[dict[str, Array]], points: Mapping[str, Point]) -> list[str]:
    """The points to leave out, in all layers alike: the largest first, and those that a diagram draws last."""
    groups: dict[str, list[Array]] = {}
    for own in tensors:
        for name, tensor in own.items():
            groups.setdefault(_in_any_layer(name), []).append(tensor)
    sizes = {name: len(_packed(_as_planes(group))) for name, group in groups.items()}
    drawn = {
        _in_any_layer(name)
        for name, point in points.items()
        if point.default or point.operation in _OF_DIAGRAMS or name.endswith(("self_attention.values", ".context"))
    }
    excess, left_out = sum(sizes.values()) - min(_SENTENCE_BYTES * len(tensors), _MOST_BYTES), []
    for name in sorted(sizes, key=lambda name: (name in drawn, -sizes[name])):
        if excess > 0:
            excess -= sizes[name]
            left_out.append(name)
    return left_out


def _as_planes(tensors: Sequence[Array]) -> bytes:
    """Whole numbers with the sign in the last bit: all their first bytes, then all their second ones, and so on.

    The later planes are nearly all zero, so they compress to next to nothing.
    """
    values = np.concatenate([np.zeros(0), *(tensor.ravel() for tensor in tensors)])
    parts = np.nan_to_num((values * _PARTS).round().clip(-_LARGEST, _LARGEST)).astype(np.int64)
    folded = (2 * np.abs(parts) + (parts < 0)).astype("<u4")
    return bytes(folded.view(np.uint8).reshape(-1, 4).T)


def _packed(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content)).decode()


def _web() -> Path:
    """The page's files, found without importing the app."""
    app = find_spec("vitrail.app")
    assert app and app.origin
    return Path(app.origin).parent / "web"


def _template() -> Template:
    return Template((_web() / "saved.html").read_text(encoding="utf-8"))


@cache
def _page_parts() -> dict[str, str]:
    """The file's policy lets only this very script and style run, and nothing be fetched."""
    script = bundle(_web(), "saved.js")
    style = "".join((_web() / name).read_text(encoding="utf-8") for name in ("page.css", "figures.css"))
    script_hash, style_hash = (base64.b64encode(hashlib.sha256(each.encode()).digest()) for each in (script, style))
    return {
        "policy": f"default-src 'none'; script-src 'sha256-{script_hash.decode()}'; "
        f"style-src 'sha256-{style_hash.decode()}'; img-src blob: data:; base-uri 'none'",
        "icon": f"data:image/svg+xml;base64,{base64.b64encode((_web() / 'icon.svg').read_bytes()).decode()}",
        "script": f'<script type="module">{script}</script>',
        "style": f"<style>{style}</style>",
    }
