"""The command line that both training recipes share."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import torch
import typer
from platformdirs import user_cache_path

CACHE = user_cache_path("talentloop") / "teachers"


def run(train: Callable[[Path, Path, Path, int, int], None], default_out: Path, default_steps: int) -> None:
    """Parse the arguments and call `train`."""

    def main(
        taxonomies: Annotated[
            Path, typer.Argument(exists=True, file_okay=False, help="The folder with esco/, onet/ and csco/.")
        ],
        out: Annotated[Path, typer.Option(help="Where to write the model.")] = default_out,
        cache: Annotated[
            Path, typer.Option(help="Where to keep the teacher's vectors between runs.")
        ] = CACHE,
        steps: Annotated[int, typer.Option(min=4)] = default_steps,
        seed: int = 0,
        threads: Annotated[int, typer.Option(min=1)] = 1,
    ) -> None:
        """Train the model from scratch, on a CPU."""
        if missing := [name for name in ("esco", "onet", "csco") if not (taxonomies / name).is_dir()]:
            raise typer.BadParameter(
                f"{taxonomies} has no {' or '.join(missing)} folder. docs/text-models.md lists the files to put there."
            )
        logging.basicConfig(format="%(asctime)s %(message)s")
        logging.getLogger("talentloop").setLevel(logging.INFO)
        torch.set_num_threads(threads)
        train(taxonomies, out, cache, steps, seed)
        print(out)

    typer.run(main)
