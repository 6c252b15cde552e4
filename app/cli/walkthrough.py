"""vitrail walkthrough"""

from typing import Annotated

from typer import Option

from vitrail.model.errors import InputError


def walkthrough(
    plain: Annotated[bool, Option("--plain", help="The network without attention.")] = False,
    markdown: Annotated[bool, Option("--markdown", help="Print Markdown with LaTeX, for a handout.")] = False,
    full: Annotated[bool, Option("--full", help="Print a whole training step instead, with its gradients.")] = False,
) -> None:
    """Print one step of a trained toy network, to be checked with a calculator."""
    if full and markdown:
        raise InputError("The whole training step is printed only as text: leave out --full or --markdown.")
    if full:
        from vitrail.app.cli.walkthrough_story import tell_walkthrough
        from vitrail.model.training.walkthrough import walk_through

        tell_walkthrough(walk_through(attention=not plain))
    else:
        from vitrail.model.teaching.typesetting import as_markdown, as_text
        from vitrail.model.teaching.worked_example import work_example
        from vitrail.model.teaching.worked_page import worked_page

        page = worked_page(work_example(attention=not plain))
        print(as_markdown(page) if markdown else as_text(page))
