"""`python -m talentloop.retrain.reader TAXONOMIES --resumes FILE` trains the shipped tagger again."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from talentloop.retrain.reader import material, recipe


def main(
    taxonomies: Annotated[Path, typer.Argument(exists=True, help="The folder with esco/, onet/ and csco/.")],
    resumes: Annotated[
        Path | None, typer.Option(exists=True, help="JSON Lines of `id` and `summary`.")
    ] = None,
    out: Annotated[Path, typer.Option(help="Where to write the weights.")] = Path("build/reader"),
    count: Annotated[int, typer.Option(min=recipe.BATCH, help="How many résumés to generate.")] = 96_000,
    seed: int = 0,
) -> None:
    """Train the résumé tagger from scratch, on one core."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("talentloop").setLevel(logging.INFO)
    recipe.train(material.gathered(taxonomies, resumes), out, count, seed)
    print(out)


if __name__ == "__main__":
    typer.run(main)
