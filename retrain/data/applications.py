"""Past applications: who applied to each job, when, and how far they went. Arrival order changes nothing."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple
from zlib import crc32

from talentloop.infra.stores.state.feedback import FeedbackRecord
from talentloop.retrain.data.labels import grade

MOST_APPLICANTS = 300
"""A job with more applicants is sampled down to this many, which say as much as the whole."""


class Application(NamedTuple):
    person: str
    at: datetime
    grade: int
    """0 for someone who went no further, whether or not a rejection was recorded."""


class PastJob(NamedTuple):
    id: str
    at: datetime
    applications: list[Application]
    involved: frozenset[str]
    """Everyone with any feedback for the job, none of whom may stand in as a negative."""
    actor: str
    unsampled: int = 0
    """How many more applications it had."""

    @property
    def only_successes(self) -> bool:
        return all(each.grade for each in self.applications)


def past_jobs(in_effect: Iterable[FeedbackRecord], searched: Container[tuple[str, str]]) -> list[PastJob]:
    """The jobs in which someone went further, oldest first. `in_effect` is oldest first too.

    An applicant is anyone with an `apply` event, or with feedback that no logged search led to. `searched`
    holds the (job, person) of feedback that one did lead to.
    """
    by_job: dict[str, dict[str, list[FeedbackRecord]]] = defaultdict(lambda: defaultdict(list))
    for record in in_effect:
        if record.job_id:
            by_job[record.job_id][record.candidate_id].append(record)
    found = []
    for job_id, people in by_job.items():
        applications, actors = [], []
        for person, records in people.items():
            judgements = [record for record in records if record.action != "apply"]
            applied = len(judgements) < len(records)
            if applied or ((job_id, person) not in searched and not any(each.search_id for each in records)):
                reached = grade(judgements) if judgements else 0
                if reached is not None:
                    applications.append(Application(person, records[0].at, max(reached, 0)))
                    actors += [record.actor for record in judgements if record.actor]
        if any(each.grade for each in applications):
            began = min(each.at for each in applications)
            actor = max(sorted(set(actors)), key=actors.count, default="")
            some = _sample(job_id, applications)
            found.append(
                PastJob(job_id, began, some, frozenset(people), actor, len(applications) - len(some))
            )
    return sorted(found, key=lambda job: (job.at, job.id))


def latest(jobs: Sequence[PastJob], most: int) -> Sequence[PastJob]:
    """The last jobs, whole, that have at most so many applications between them."""
    for first in reversed(range(len(jobs))):
        most -= len(jobs[first].applications)
        if most < 0:
            return jobs[first + 1 :]
    return jobs


def drawn(job_id: str, people: Iterable[str]) -> list[str]:
    """In an order that looks random, differs by job, and is the same on every run."""
    salt = crc32(job_id.encode())
    return sorted(people, key=lambda person: (crc32(person.encode(), salt) * 0x9E3779B1 % 2**32, person))


def _sample(job_id: str, applications: list[Application]) -> list[Application]:
    by_person = {each.person: each for each in applications}
    mixed = [by_person[person] for person in drawn(job_id, by_person)]
    if len(mixed) <= MOST_APPLICANTS:
        return mixed
    chosen = [each for each in mixed if each.grade][: MOST_APPLICANTS // 2]
    kept = {*chosen, *[each for each in mixed if not each.grade][: MOST_APPLICANTS - len(chosen)]}
    return [each for each in mixed if each in kept]
