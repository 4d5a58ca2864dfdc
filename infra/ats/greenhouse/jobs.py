"""Jobs and their posts. An upsert replaces a job, so each starts from the one that is held, with its filters."""

from typing import Any

from talentloop.infra.ats import html
from talentloop.infra.ats.greenhouse.payloads import LONG_AGO, AboutJob, Delivery, Post
from talentloop.infra.stores.jobs import Jobs
from talentloop.schemas.events import Event


async def events(delivery: Delivery, jobs: Jobs) -> list[Event]:
    match delivery.action:
        case "job_deleted":
            job = AboutJob.model_validate(delivery.payload).job
            return [delivery.event("job.closed", job_id=delivery.ours(job.id))]
        case "job_created" | "job_updated" | "job_approved":
            return await _job(delivery, jobs)
        case "job_post_created" | "job_post_updated":
            return await _post(delivery, jobs)
    return []


async def _job(delivery: Delivery, jobs: Jobs) -> list[Event]:
    opening = AboutJob.model_validate(delivery.payload).job
    key = delivery.ours(opening.id)
    held, closed = await jobs.get(key), opening.status == "closed"
    found = []
    stated: dict[str, Any] = {"title": opening.name} if opening.name else {}
    if opening.town and not (held and held.job.location and held.job.location.city == opening.town):
        stated["location"] = {"city": opening.town}
    if held is None and opening.name:
        # Its post comes in the same moment, and says more.
        found.append(delivery.event("job.upserted", at=LONG_AGO, job={"id": key, **stated}))
    elif held:
        job = held.job.model_dump(exclude_unset=True)
        if job | stated != job or (held.closed and not closed):
            found.append(delivery.event("job.upserted", job=job | stated))
    return [*found, delivery.event("job.closed", "-closed", job_id=key)] if closed else found


async def _post(delivery: Delivery, jobs: Jobs) -> list[Event]:
    post = Post.model_validate(delivery.payload)
    description = html.text_of(post.content or post.internal_content or "")
    if not (post.job_id and description):  # A post for prospects has no job.
        return []
    key = delivery.ours(post.job_id)
    held = await jobs.get(key)
    job = held.job.model_dump(exclude_unset=True) if held else {"id": key}
    job |= {"title": job.get("title") or post.title, "description": description}
    if post.location and not job.get("location"):
        job["location"] = {"city": post.location}
    still_closed = [delivery.event("job.closed", "-closed", job_id=key)] if held and held.closed else []
    return [delivery.event("job.upserted", job=job), *still_closed]
