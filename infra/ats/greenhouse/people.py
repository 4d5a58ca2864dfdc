"""Updates, merges and erasures. Greenhouse sends no résumé, so an update only ever adds to a profile."""

from datetime import datetime
from typing import Any

from talentloop.infra.ats.greenhouse import applications
from talentloop.infra.ats.greenhouse.payloads import (
    LONG_AGO,
    AboutApplication,
    AboutCandidate,
    AboutMerge,
    AboutPerson,
    Anonymized,
    Delivery,
    GreenhouseCandidate,
)
from talentloop.infra.ats.importers.candidates import full_name
from talentloop.infra.stores.profiles import Profiles
from talentloop.schemas.candidate import Candidate, Experience
from talentloop.schemas.events import Event

# Of the fields that Greenhouse can anonymize, those that a profile or its résumé holds. Its `emails` are messages.
_HELD = frozenset(
    [
        *("full_name", "current_company", "current_title", "tags", "phone_numbers", "email_addresses"),
        *("addresses", "location", "attachments", "education", "employment"),
    ]
)


async def events(delivery: Delivery, profiles: Profiles) -> list[Event]:
    payload, ours = delivery.payload, delivery.ours
    match delivery.action:
        case "delete_candidate":
            gone = AboutPerson.model_validate(payload).person
            stored = (await profiles.get([ours(gone.id)])).get(ours(gone.id))
            # Only the duplicate went, and erasing it would erase the person.
            if stored and stored.merged_into:
                return []
            return [delivery.event("candidate.erased", candidate_id=ours(gone.id))]
        case "candidate_anonymized":
            hidden = Anonymized.model_validate(payload)
            if hidden.anonymized_fields and _HELD.isdisjoint(hidden.anonymized_fields):
                return []
            return [delivery.event("candidate.erased", candidate_id=ours(hidden.candidate_id))]
        case "merge_candidate":
            twin = AboutMerge.model_validate(payload).person
            return [delivery.event("candidate.merged", candidate_id=ours(twin.id), into=ours(twin.into))]
        case "update_candidate":
            return await _patches(delivery, AboutCandidate.model_validate(payload).candidate, None, profiles)
        case action if action in applications.ACTIONS:
            application = AboutApplication.model_validate(payload).application
            applied = None if application.prospect else application.applied_at
            return await _patches(delivery, application.candidate, applied, profiles)
    return []


async def _patches(
    delivery: Delivery, person: GreenhouseCandidate, applied: datetime | None, profiles: Profiles
) -> list[Event]:
    if person.is_private:  # Greenhouse shows them to few of its users, and a search shows them to all.
        return []
    key = delivery.ours(person.id)
    stored = (await profiles.get([key])).get(key)
    if delivery.action == "update_candidate" and not (stored and stored.candidate):
        return []  # This message does not say whether they are private.
    held = (stored and stored.candidate) or Candidate(id=key)
    given = {"name": full_name(person.first_name or "", person.last_name or ""), "title": person.title}
    stated: dict[str, Any] = {field: value for field, value in given.items() if value}
    if person.can_email is False:
        stated["do_not_contact"] = True
    added = _additions(person, applied, held)
    if stored is not None:
        patches = [("", stated | added, delivery.at)]
    else:
        # Their résumé may still be on its way, with an earlier time. Its jobs must then win over these.
        patches = [("", stated, delivery.at), ("-first", added, LONG_AGO)]
    return [
        delivery.event("candidate.patched", part, at=at, candidate={"id": key, **fields})
        for part, fields, at in patches
        if fields
    ]


def _additions(person: GreenhouseCandidate, applied: datetime | None, held: Candidate) -> dict[str, Any]:
    """Fields that a patch replaces whole, and that therefore start from what is held."""
    added: dict[str, Any] = {}
    if (jobs := _experience(person, held.experience)) != held.experience:
        added["experience"] = jobs
    attributes = held.attributes or {}
    if person.tags is not None and person.tags != attributes.get("greenhouse_tags", []):
        added["attributes"] = {"greenhouse_tags": person.tags}
    for field, contacts in (("emails", person.email_addresses), ("phones", person.phone_numbers)):
        known = getattr(held, field)
        if new := [one.value for one in contacts if one.value and one.value not in known]:
            added[field] = [*known, *new]
    if person.educations and not (held.education or held.resume):
        added["education"] = [
            {
                "school": e.school_name,
                "degree": e.degree,
                "field": e.discipline,
                "start": e.start_date,
                "end": e.end_date,
            }
            for e in person.educations
        ]
    if applied and applied > (held.last_active or LONG_AGO):
        added["last_active"] = applied
    return added


def _experience(person: GreenhouseCandidate, held: list[Experience]) -> list[Experience]:
    jobs = list(held)
    for job in person.employments:
        given = {
            "title": job.title,
            "company": job.company_name,
            "start": job.start_date,
            "end": job.end_date,
        }
        new = Experience.model_validate({field: value for field, value in given.items() if value})
        same = next((at for at, old in enumerate(jobs) if _same_job(old, new)), None)
        if same is not None:
            jobs[same] = jobs[same].model_copy(update=new.model_dump(exclude_none=True))
        elif new.title or new.company:
            jobs.append(new)
    if person.company and not jobs:
        jobs.append(Experience.model_validate({"title": person.title, "company": person.company}))
    return jobs


def _same_job(old: Experience, new: Experience) -> bool:
    if (old.company or "").casefold() != (new.company or "").casefold():
        return False
    same_title = (old.title or "").casefold() == (new.title or "").casefold()
    if old.start and new.start:
        return old.start == new.start or (same_title and old.start.year == new.start.year)
    return same_title
