"""A real log: learn from the earlier jobs' views as shortlists, then rank the whole pool for the later jobs."""

import csv
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from pyarrow import parquet

from benchmarks.learning.deployment import Deployment, scratch

CUT = "2014-12-24"
"""About a third of the jobs were first viewed on this day or later."""
BASELINES = {
    "distance alone": ["distance"],
    "LightGBM on four features": ["distance", "title_match", "years", "job_count"],
}


def study(folder: Path) -> dict:
    people, jobs = (
        [json.loads(line) for line in (folder / name).read_text(encoding="utf-8").splitlines()]
        for name in ("people.jsonl", "jobs.jsonl")
    )
    views = defaultdict(list)
    with (folder / "views.csv").open(encoding="utf-8") as file:
        for view in sorted(csv.DictReader(file), key=lambda view: view["date"]):
            views[view["job_id"]].append(view)
    later = [job for job in views if views[job][0]["date"] >= CUT]
    earlier = [view for job in views.values() for view in job if view["date"] < CUT]
    viewers = {job: {view["candidate_id"] for view in views[job]} for job in later}
    with scratch() as site:

        def recall() -> float:
            return float(
                np.mean([len(viewers[job] & set(site.page(job))) / len(viewers[job]) for job in later])
            )

        site.load(people, jobs)
        rows = ((view["job_id"], view["candidate_id"], "shortlist", view["date"]) for view in earlier)
        site.run("import", "--applications", site.applications_file(rows))
        trained = site.run("train")
        site.run("models", "export", site.folder / "set.parquet")
        versions = {
            "trained": trained["version"],
            **{name: _baseline(site, on) for name, on in BASELINES.items()},
        }
        found = {"cold start": recall()}
        for name, version in versions.items():
            site.serve(version)
            found[name] = recall()
    return {
        "views learned from": len(earlier),
        "later jobs": len(later),
        "gate": trained["verdict"],
        "recall at 20": found,
    }


def _baseline(site: Deployment, names: list[str]) -> str:
    """Plain LightGBM on all of the exported training set, registered as a ranker from elsewhere."""
    import lightgbm

    table = parquet.read_table(site.folder / "set.parquet")
    rows = lightgbm.Dataset(
        np.column_stack([table[name] for name in names]), np.sign(table["grade"]), feature_name=names
    )
    parameters = {
        "objective": "binary",
        "num_leaves": 8,
        "min_data_in_leaf": 100,
        "num_threads": 1,
        "verbosity": -1,
    }
    lightgbm.train(parameters, rows, 60).save_model(site.folder / "baseline.txt")
    return site.run("models", "register", site.folder / "baseline.txt")["version"]
