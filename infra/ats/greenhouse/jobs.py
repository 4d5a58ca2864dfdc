"""Jobs and their posts. An upsert replaces a job, so each starts from the one that is held, with its filters."""

from html.parser import HTMLParser

from talentloop.infra.ats.greenhouse.payloads import LONG_AGO, AboutJob, Delivery, Post
from talentloop.infra.stores.jobs import Jobs
from talentloop.schemas.events import Event

_BLOCKS = frozenset(["p", "br", "li", "div", "tr", "td", "h1", "h2", "h3", "h4", "h5", "h6"])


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
    if held is None and opening.name:
        # Its post comes in the same moment, and says more.
        found.append(delivery.event("job.upserted", at=LONG_AGO, job={"id": key, "title": opening.name}))
    elif held and ((opening.name or held.job.title) != held.job.title or (held.closed and not closed)):
        renamed = held.job.model_dump(exclude_unset=True) | {"title": opening.name or held.job.title}
        found.append(delivery.event("job.upserted", job=renamed))
    return [*found, delivery.event("job.closed", "-closed", job_id=key)] if closed else found


async def _post(delivery: Delivery, jobs: Jobs) -> list[Event]:
    post = Post.model_validate(delivery.payload)
    description = _Text().of(post.content or post.internal_content or "")
    if not (post.job_id and description):  # A post for prospects has no job.
        return []
    key = delivery.ours(post.job_id)
    held = await jobs.get(key)
    job = held.job.model_dump(exclude_unset=True) if held else {"id": key}
    job |= {"title": job.get("title") or post.title, "description": description}
    still_closed = [delivery.event("job.closed", "-closed", job_id=key)] if held and held.closed else []
    return [delivery.event("job.upserted", job=job), *still_closed]


class _Text(HTMLParser):
    def of(self, html: str) -> str:
        self._parts: list[str] = []
        self.feed(html)
        self.close()
        lines = (" ".join(line.split()) for line in "".join(self._parts).splitlines())
        return "\n".join(filter(None, lines))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS:
            self._parts.append("\n")

    def handle_data(self, data: str) -> None:
        self._parts.append(data)
