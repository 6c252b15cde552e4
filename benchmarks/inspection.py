"""The tools that explain a translation, over HTTP; and the traces of a corpus beside its translation."""

from collections import deque
from functools import partial
from statistics import median

from benchmarks.inputs import Inputs
from benchmarks.side_by_side import seconds
from tools.server import serving
from vitrail.model.text.vocabulary import END

_WORDS, _SENTENCES, _LONG = 20, 12, 139


def inspection(inputs: Inputs, runs: int) -> None:
    texts = [text for text in inputs.many if len(text.split()) == _WORDS][:_SENTENCES]
    pieces = inputs.translator.model.blueprint.source
    long = [*pieces.encode(" ".join(inputs.many[:20]).replace(".", ","))[: _LONG - 1], END]
    times: dict[str, list[float]] = {}
    with serving() as server:

        def time(title: str, route: str, **body: object) -> None:
            taken = seconds(lambda: server.client.post(route, json=body).raise_for_status())
            times.setdefault(title, []).append(taken)

        server.client.post("/influence", json={"text": "This loads torch."})
        for place, text in enumerate(texts):
            step, words = place * _WORDS // _SENTENCES, text.split()
            for method in ("integrated_gradients", "occlusion", "gradient_x_input"):
                time(f"Attribution, {method}", "/attribute", text=text, step=step, method=method)
            words[step] = "elephant"
            time("Patching", "/patch", text=text, other=" ".join(words))
            time("Influence", "/influence", text=text)
        for _ in range(runs):
            time(f"Influence on {_LONG} tokens", "/influence", source_ids=long)
    print(f"\nSeconds over HTTP on {len(texts)} sentences of {_WORDS} words, at steps from first to last")
    for title, each in times.items():
        print(f"  {title:36}{median(each):5.2f}, and at most {max(each):.2f}")

    translator, many = inputs.translator, inputs.many
    translator.translate_batch(inputs.few)
    print(f"trace_batch of {len(many):,} sentences, against translate_batch")
    for pool in (None, "mean"):
        ratios = [
            seconds(partial(deque, translator.trace_batch(many, pool=pool), 0))
            / seconds(partial(translator.translate_batch, many))
            for _ in range(runs)
        ]
        print(f"  pool={pool!s:6}{median(ratios):5.2f} x ({min(ratios):.2f} to {max(ratios):.2f})")
