"""vitrail align"""

from vitrail.app.cli.options import ModelOption, PrecisionOption, load


def align(model: ModelOption = "en-fr", precision: PrecisionOption = None) -> None:
    """Link words: 'source ||| target' lines on stdin, Pharaoh links (0-0 1-2) on stdout."""
    from vitrail.app.cli.streaming import stream
    from vitrail.model.evaluation.aer import split_pairs

    translator = load(model)
    stream(
        lambda lines, first: translator.start_aligning(list(split_pairs(lines, "stdin", first)), precision),
        lambda alignment: " ".join(f"{source}-{target}" for source, target in alignment.links),
    )
