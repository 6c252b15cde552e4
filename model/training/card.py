"""The model card that a training run writes."""

import math

from vitrail.model.store.blueprint import Blueprint
from vitrail.model.store.folder import Json
from vitrail.model.training.recipe import Recipe

_NOTES, _RECIPE = "## Notes", "## Recipe"


def model_card(name: str, blueprint: Blueprint, recipe: Recipe, data: Json, kept: Json | None) -> str:
    config, architecture = blueprint.config, blueprint.config.architecture
    parameters = sum(map(math.prod, blueprint.design.shapes.values()))
    origin = f"fine-tuned from `{data['init']}`" if data["init"] else "trained from scratch"
    dropped = ", ".join(f"{count:,} {cause}" for cause, count in data["dropped"].items()) or "none"
    scores = "The weights are from before the first dev evaluation."
    if kept:
        which = f"from epoch {kept['epoch']} (step {kept['step']:,})"
        if not kept["step"]:
            which = "the starting ones, which no epoch has beaten"
        elif recipe.blend < 1:
            which += f", blended: {recipe.blend:g} of the way from the starting weights to the trained ones"
        scores = (
            f"The weights are {which}. Greedy search on the dev set "
            f"scores {kept['bleu']} BLEU and {kept['chrf']} chrF (references: {config.form.references})."
        )
    lines = [
        f"# {name}",
        "",
        f"A `{config.preset}` network {'with' if architecture.has_attention else 'without'} attention, from "
        f"`{config.languages[0]}` to `{config.languages[1]}`, with {parameters:,} parameters, {origin} by Vitrail.",
        scores,
        "",
        *([*config.origin.credit(), ""] if config.origin else []),
        "## Data",
        "",
        *(f"- `{corpus}`: {count:,} pairs" for corpus, count in data["read"].items()),
        "",
        f"{data['trained_on']:,} pairs were trained on, and {data['dev']:,} make the dev set. Dropped: {dropped}.",
        "",
        _RECIPE,
        "",
        "```json",
        recipe.model_dump_json(indent=2, exclude={"samples"}),
        "```",
    ]
    return "\n".join(lines) + "\n"


def with_notes(card: str, notes: str) -> str:
    """The card with these notes before its recipe, in place of any that it had."""
    about, _, recipe = card.partition(_RECIPE)
    return f"{about.partition(_NOTES)[0]}{_NOTES}\n\n{notes}\n\n{_RECIPE}{recipe}"
