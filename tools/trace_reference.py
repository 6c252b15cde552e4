"""Write docs/trace-points.md from the registry: make docs"""

import re

from vitrail.model.memory.points import memory_points
from vitrail.model.network.design import ALL_PRESETS, Design

_INTRODUCTION = """# Trace points

`make docs` writes this page from the registry, each `points.py` in `model/`.
`GET /trace/points?model=` gives the same for any served model.
`N` is a layer, counted from 0, and `DIRECTION` is `forward` or `backward`.
`b` and `d` are biases. Outside the gates, a `W` or `U` that has one adds it unsaid.
**Bold** points are in a default trace.
[The Transformer](transformer.md#trace-points) explains the axes `head`, `input` and `target`.
"""


def reference() -> str:
    lines = [_INTRODUCTION]
    registries = {preset: Design(architecture, 0, 0).points for preset, architecture in ALL_PRESETS.items()}
    for preset, points in (registries | {"With a memory": memory_points(0)}).items():
        lines += [f"## {preset}", "", "| Point | Axes | Formula | Meaning |", "|---|---|---|---|"]
        rows: dict[str, str] = {}
        for point in points.values():
            name = point.name if point.name == "encoder.layers.0.input" else re.sub(r"\.\d+\.", ".N.", point.name)
            name = re.sub(r"(forward|backward)(?!\.state)", "DIRECTION", name)
            label = f"**`{name}`**" if point.default else f"`{name}`"
            stage = f"Stage {point.stage}. " if point.stage else ""
            rows.setdefault(name, f"| {label} | {', '.join(point.axes)} | `{point.formula}` | {stage}{point.meaning} |")
        lines += [*rows.values(), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference(), end="")
