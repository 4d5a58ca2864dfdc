"""The studies' figures: the mean over seeds, and their range."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.learning.worlds import WORLDS


def summary(seeds: list, indent: str = "  ") -> str:
    lines = []
    for key, first in seeds[0].items():
        values = [seed[key] for seed in seeds if key in seed]
        if isinstance(first, dict):
            lines += [f"{indent}{key}", summary(values, indent + "  ")]
        elif isinstance(first, list):
            lines.append(f"{indent}{key}: {' | '.join(', '.join(names) for names in values)}")
        else:
            lines.append(f"{indent}{key}: {np.mean(values):.3f} ({min(values):.3f} to {max(values):.3f})")
    return "\n".join(lines)


def draw(results: dict, folder: Path) -> None:
    panels = {
        "learning": [
            (world, f"Recruiters: {world}", "searches", ["best order", "learned", "cold start"])
            for world in WORLDS
        ],
        "parts": [
            ("pipeline", "Fusion's own order", "searches", ["learned fusion", "RRF"]),
            ("features", "L1 with fewer features", "features", ["nDCG@20"]),
            ("text", "L2, after L1", "searches", ["tuned L2", "shipped L2", "no L2", "hub L2"]),
        ],
    }
    for name, row in panels.items():
        figure = Figure((4.2 * len(row), 3.4), layout="constrained")
        for axes, (study, title, across, lines) in zip(figure.subplots(1, len(row)), row, strict=True):
            for line in lines:
                if seeds := [seed[line] for seed in results.get(study, []) if line in seed]:
                    steps = sorted(seeds[0], key=int)
                    values = np.array([[seed[step] for step in steps] for seed in seeds])
                    places = [int(step) for step in steps]
                    axes.plot(places, values.mean(axis=0), "o-", label=line)
                    axes.fill_between(places, values.min(axis=0), values.max(axis=0), alpha=0.2)
                    axes.legend()
            axes.set(title=title, xlabel=across, ylabel="true nDCG@20 (simulated)")
            axes.set_xscale("log" if study in WORLDS else "linear")
        figure.savefig(folder / f"{name}.png", dpi=90)
