"""A person or a job by id. One that the key may not see is refused in the same words as one never held."""

from typing import NamedTuple

from talentloop.infra.stores import Stores
from talentloop.infra.stores.jobs import StoredJob
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.errors import NotFound

NO_PROFILE = "No profile is held under that id. It may have been erased or merged: search again."


class HeldPerson(NamedTuple):
    candidate: Candidate
    ref: int


async def held_person(stores: Stores, candidate_id: str) -> HeldPerson:
    stored = (await stores.profiles.get([candidate_id])).get(candidate_id)
    if not (stored and stored.candidate):
        raise NotFound(NO_PROFILE)
    return HeldPerson(stored.candidate, stored.ref)


async def held_job(stores: Stores, job_id: str) -> StoredJob:
    if stored := await stores.jobs.get(job_id):
        return stored
    raise NotFound("No job is held under that id. Pick it from the list of jobs.")
