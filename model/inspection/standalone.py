"""A trace as one HTML file, which the page's own code draws with no service. `app/web/core/saved.js` reads the data."""

import base64
import hashlib
import html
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
_MOST_NUMBERS = 4_000_000  # beyond this, the largest points are left out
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
    tensors = _within_limit([_whole_tensors(sentence, points) for sentence in sentences])
    described = {
        **reply,
        "text": text,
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
    """A tensor that was cut to some `steps` does not say which, so it cannot be drawn."""
    steps = len(sentence["target_tokens"])
    return {
        name: tensor
        for name, tensor in sentence.get("tensors", {}).items()
        if name in points and name != LOGITS and (points[name].axes[0] != "step" or len(tensor) == steps)
    }


def _within_limit(tensors: Sequence[dict[str, Array]]) -> list[dict[str, Array]]:
    sizes = {name: sum(own[name].size for own in tensors if name in own) for own in tensors for name in own}
    while sum(sizes.values()) > _MOST_NUMBERS:
        del sizes[max(sizes, key=sizes.__getitem__)]
    return [{name: tensor for name, tensor in own.items() if name in sizes} for own in tensors]


def _as_planes(tensors: Sequence[Array]) -> bytes:
    """Whole numbers with the sign in the last bit: all their first bytes, then all their second ones, and so on.

    The later planes are nearly all zero, so they compress to next to nothing.
    """
    values = np.concatenate([np.zeros(0), *(tensor.ravel() for tensor in tensors)])
    parts = np.nan_to_num((values * _PARTS).round().clip(-_LARGEST, _LARGEST)).astype(np.int64)
    folded = (2 * np.abs(parts) + (parts < 0)).astype("<u4")
    return folded.view(np.uint8).reshape(-1, 4).T.tobytes()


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
