"""A real log: learn from the earlier jobs' views as shortlists, then rank the whole pool for the later jobs."""

import csv
import json
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from random import Random

import numpy as np
from pyarrow import parquet

from benchmarks.learning.deployment import Deployment, scratch
from talentloop.serving.language.places import locate

CUT = "2014-12-24"
"""About a third of the jobs were first viewed on this day or later."""
FOUR_FEATURES = ["distance", "same_region", "title_match", "years"]
PAGE = 20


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

    def recall(page: Callable[[str], list[str]]) -> float:
        return float(np.mean([len(viewers[job] & set(page(job))) / len(viewers[job]) for job in later]))

    found = {"distance alone": recall(_nearest(people, jobs))}
    with scratch() as site:
        site.load(people, jobs)
        rows = ((view["job_id"], view["candidate_id"], "shortlist", view["date"]) for view in earlier)
        site.run("import", "--applications", site.applications_file(rows))
        trained = site.run("train")
        versions = {"trained": trained["version"], "LightGBM on four features": _outside_ranker(site)}
        found["cold start"] = recall(site.page)
        for name, version in versions.items():
            site.serve(version)
            found[name] = recall(site.page)
    return {
        "views learned from": len(earlier),
        "later jobs": len(later),
        "gate": trained["verdict"],
        "recall at 20": found,
    }


def _nearest(people: list[dict], jobs: list[dict]) -> Callable[[str], list[str]]:
    """By the product's own gazetteer, with ties in a seeded order."""

    def direction(record: dict) -> list[float]:
        at = record.get("location", {})
        lat, lon = np.radians(locate(at.get("city"), at.get("region"), at.get("country")) or (np.nan, np.nan))
        return [np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]

    mixed, by_id = Random(0).sample(people, len(people)), {job["id"]: job for job in jobs}
    homes = np.array([direction(person) for person in mixed])
    return lambda job: [
        mixed[row]["id"] for row in np.argsort(-homes @ direction(by_id[job]), kind="stable")[:PAGE]
    ]


def _outside_ranker(site: Deployment) -> str:
    """Plain LightGBM on all of the exported training set, registered as a ranker from elsewhere."""
    import lightgbm

    site.run("models", "export", site.folder / "set.parquet")
    table, names = parquet.read_table(site.folder / "set.parquet"), FOUR_FEATURES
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
