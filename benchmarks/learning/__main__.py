"""Run `python -m benchmarks.learning STUDY --data DATA` from the checkout.

DATA holds job-board/, resumes/ and graded-ranking/. The studies `job-board`, `attributes` and `scale` need a running
local deployment, and work through its commands in a namespace of their own. The others need no service.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np

from benchmarks.learning import graded, history, job_board, studies
from talentloop.infra.process.openmp import load_openmp
from talentloop.infra.settings import load_settings


def main() -> None:
    once = {
        "job-board": lambda: job_board.study(options.data / "job-board"),
        "attributes": lambda: history.attributes(),
        "stages": lambda: studies.stages(options.data),
        "scale": lambda: history.scale(options.applications, options.people),
    }
    seeded = {
        "gain": lambda seed: studies.gain(options.data, seed),
        "features": lambda seed: studies.features(options.data, seed),
        "outcomes": lambda seed: studies.outcomes(options.data, seed),
        "text": lambda seed: studies.text_models(options.data, seed),
        "languages": lambda seed: studies.languages(seed),
        "position": lambda seed: graded.study(options.data / "graded-ranking", seed),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="+", choices=[*once, *seeded])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--applications", type=int, default=1_000_000, help="For `scale`.")
    parser.add_argument("--people", type=int, default=50_000, help="For `scale`.")
    options = parser.parse_args()
    load_openmp(load_settings())
    for name in options.studies:
        start = time.process_time()
        found = [once[name]()] if name in once else [seeded[name](seed) for seed in range(options.seeds)]
        print(
            f"{name} ({time.process_time() - start:.0f} CPU seconds in this process)\n{summary(found)}",
            flush=True,
        )


def summary(seeds: list, indent: str = "  ") -> str:
    """The mean over seeds, and their range."""
    lines = []
    for key, first in seeds[0].items():
        values = [seed[key] for seed in seeds]
        if isinstance(first, dict):
            lines += [f"{indent}{key}", summary(values, indent + "  ")]
        elif isinstance(first, list | str):
            lines.append(f"{indent}{key}: {' | '.join(map(json.dumps, values))}")
        else:
            spread = f" ({min(values):.3f} to {max(values):.3f})" if len(values) > 1 else ""
            lines.append(f"{indent}{key}: {np.mean(values):.3f}{spread}")
    return "\n".join(lines)


if __name__ == "__main__":
    main()
