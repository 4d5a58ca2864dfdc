"""Run `python -m benchmarks.learning` from the checkout, beside a running local deployment.

It works in a scratch namespace, and writes docs/learning-studies/results.json and its plots.
"""

import argparse
import asyncio
import json
import pickle
import time
from pathlib import Path

from benchmarks.learning import deployed, graded, plots, studies
from benchmarks.learning.capture import capture, scratch_namespace
from benchmarks.learning.worlds import WORLDS
from talentloop.infra.process.openmp import load_openmp

PEOPLE, PAST_JOBS, UNSEEN_JOBS = 4000, 300, 80


def main() -> None:
    def on_services(study, searches):
        with scratch_namespace() as settings:
            return study(settings, captured, searches)

    seeded = {
        **{world: lambda seed, world=world: studies.curve(captured, seed, world) for world in WORLDS},
        "features": lambda seed: studies.features(captured, seed),
        "outcomes": lambda seed: studies.outcomes(captured, seed),
        "text": lambda seed: studies.text_models(captured, seed, options.hub_l2),
        "graded": lambda seed: graded.study(options.graded_ranking, seed),
    }
    once = {
        "ceilings": lambda: {world: studies.ceiling(captured, 0, world) for world in WORLDS},
        "live": lambda: on_services(deployed.live, options.live_searches),
        "scale": lambda: on_services(deployed.scale, options.scale_searches),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*seeded, *once], default=[*seeded, *once])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--out", type=Path, default=Path("docs/learning-studies"))
    parser.add_argument("--capture", type=Path, help="Keeps the captured pools in this file, for later runs.")
    parser.add_argument("--graded-ranking", type=Path, help="LightGBM's examples/lambdarank folder.")
    parser.add_argument("--hub-l2", help="An off-the-shelf cross-encoder to compare.")
    parser.add_argument("--live-searches", type=int, default=1000)
    parser.add_argument("--scale-searches", type=int, default=100_000)
    options = parser.parse_args()

    if options.capture and options.capture.exists():
        captured = pickle.loads(options.capture.read_bytes())
    else:
        with scratch_namespace() as settings:
            captured = asyncio.run(capture(settings, PEOPLE, PAST_JOBS, UNSEEN_JOBS))
        if options.capture:
            options.capture.write_bytes(pickle.dumps(captured))
    load_openmp(studies.SETTINGS)
    options.out.mkdir(parents=True, exist_ok=True)
    file = options.out / "results.json"
    for name in options.only:
        if name == "graded" and not options.graded_ranking:
            print("graded: skipped, for want of --graded-ranking")
            continue
        start = time.process_time()
        found = [seeded[name](seed) for seed in range(options.seeds)] if name in seeded else [once[name]()]
        found = json.loads(json.dumps(found), parse_float=lambda text: round(float(text), 4))
        results = json.loads(file.read_bytes()) if file.exists() else {"format": 1, "simulated": True}
        file.write_text(json.dumps(results | {name: found}) + "\n")
        print(f"{name} ({time.process_time() - start:.0f} CPU seconds)\n{plots.summary(found)}", flush=True)
    plots.draw(json.loads(file.read_bytes()), options.out)


if __name__ == "__main__":
    main()
