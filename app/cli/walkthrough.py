"""vitrail walkthrough"""

from typing import Annotated

from typer import Option


def walkthrough(plain: Annotated[bool, Option("--plain", help="The network without attention.")] = False) -> None:
    """Print one training step of a toy network, every number of it."""
    from vitrail.app.cli.walkthrough_story import tell_walkthrough
    from vitrail.model.training.walkthrough import walk_through

    tell_walkthrough(walk_through(attention=not plain))
