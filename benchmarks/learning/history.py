"""Learning from a simulated history of applications, through the public commands."""

import os
import sys
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.learning.deployment import scratch
from talentloop.infra import local
from talentloop.infra.settings import load_settings
from talentloop.retrain.simulation import pool
from talentloop.retrain.simulation.history import ATTRIBUTES, History
from talentloop.retrain.simulation.recruiters import ndcg

APPLICANTS = 30


def attributes(past_jobs: int = 300, new_jobs: int = 80, people: int = 4000) -> dict:
    history = History(people)
    past, new = (
        pool.openings(past_jobs, 1, kinds=history.kinds),
        pool.openings(new_jobs, 2, kinds=history.kinds),
    )
    row = {person.candidate["id"]: number for number, person in enumerate(history.people)}
    with scratch({"learning.attributes": ATTRIBUTES}) as site:

        def quality() -> float:
            return float(
                np.mean([ndcg(history.grades(job), [*map(row.get, site.page(job.job["id"]))]) for job in new])
            )

        site.load((person.candidate for person in history.people), (each.job for each in past + new))
        site.run("import", "--applications", site.applications_file(history.applications(past, APPLICANTS)))
        cold, trained = quality(), site.run("train")
        site.serve(trained["version"])
        learned = quality()
    return {"gate": trained["verdict"], "cold start": cold, "learned": learned, "ratio": learned / cold}


def scale(applications: int, people: int) -> dict:
    """From the file of applications to a registered version. The people and the jobs are loaded beforehand."""
    history = History(people)
    past = pool.openings(applications // APPLICANTS, 1, kinds=history.kinds)
    with scratch({"learning.attributes": ATTRIBUTES}, roles=("streams",)) as site:
        site.load((person.candidate for person in history.people), (each.job for each in past))
        file = site.applications_file(history.applications(past, APPLICANTS))
        del history
        pids, found = local.pids(load_settings()) | local.pids(site.settings), {}
        others = {name: psutil.Process(pids[name]) for name in ("streams", "opensearch", "kafka", "redis")}
        for words in (("import", "--applications", file), ("train",)):
            start, before = time.monotonic(), {name: _cpu(each) for name, each in others.items()}
            printed = site.run(*words)
            found[words[0]] = {
                "seconds": time.monotonic() - start,
                "CPU seconds": {"the command": site.usage.ru_utime + site.usage.ru_stime}
                | {name: _cpu(each) - before[name] for name, each in others.items()},
                "peak GB": {"the command": site.usage.ru_maxrss / 2**20}
                | {name: _peak_gb(each) for name, each in others.items()},
                "load average": os.getloadavg()[1],
            }
            print(words[0], found[words[0]], file=sys.stderr)
    return found | {
        "applications learned from and judged on": sum(
            part["applications"] for part in printed["data"].values()
        ),
        "left out": printed["left_out"],
        "gate": printed["verdict"],
    }


def _cpu(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def _peak_gb(process: psutil.Process) -> float:
    """Since it started. Linux only."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 2**20
