"""Learning from a simulated history of applications, through the public commands."""

import os
import time

import numpy as np
import psutil

from benchmarks.learning.deployment import scratch
from talentloop.infra import local
from talentloop.retrain.simulation import pool
from talentloop.retrain.simulation.history import ATTRIBUTES, History
from talentloop.retrain.simulation.recruiters import ndcg

APPLICANTS = 30
APPLICATIONS_EACH = 5
"""Of a person, on average, in `scale`."""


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


def scale(applications: int) -> dict:
    """From the file of applications to a registered version. The people and the jobs are loaded beforehand."""
    history = History(applications // APPLICATIONS_EACH)
    past = pool.openings(applications // APPLICANTS, 1, kinds=history.kinds)
    with scratch({"learning.attributes": ATTRIBUTES}) as site:
        site.load((person.candidate for person in history.people), (each.job for each in past))
        file = site.applications_file(history.applications(past, APPLICANTS))
        del history
        agents, found = psutil.Process(local.pids(site.settings)["streams"]), {}
        for words in (("import", "--applications", file), ("train",)):
            start, before = time.monotonic(), sum(agents.cpu_times()[:2])
            printed = site.run(*words)
            found[words[0]] = {
                "seconds": time.monotonic() - start,
                "CPU seconds": site.usage.ru_utime + site.usage.ru_stime,
                "peak GB": site.usage.ru_maxrss / 2**20,
                "CPU seconds of the agents": sum(agents.cpu_times()[:2]) - before,
                "GB of the agents": agents.memory_info().rss / 2**30,
            }
    return found | {
        "applications learned from and judged on": sum(
            part["applications"] for part in printed["data"].values()
        ),
        "gate": printed["verdict"],
        "load average": os.getloadavg()[1],
    }
