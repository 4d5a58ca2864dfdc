"""What a search asks of a person, read from a sentence, a description or a stored job."""

import re
from collections.abc import Callable
from typing import NamedTuple

from talentloop.schemas.events import Job
from talentloop.schemas.requirements import ALTERNATIVE_CHARACTERS, Need, Requirement
from talentloop.schemas.search import Preferences, Query
from talentloop.serving.language import asking
from talentloop.serving.language.box import parse
from talentloop.serving.language.description import relevant
from talentloop.serving.language.skills import Vocabulary
from talentloop.serving.search.query.requirements import edits, postings
from talentloop.serving.search.query.requirements.reading import described, merged, needed, of_title
from talentloop.serving.search.query.requirements.typed import Typed, typed


class Asked(NamedTuple):
    query: Query
    """With `preferences`, `requirements` and `stamp` filled in."""
    preferences: Preferences
    text: str
    """The search box without what it excludes."""


def read(
    query: Query,
    text: str,
    job: Job | None,
    vocabulary: Vocabulary,
    preferences_of: Callable[[str], Preferences],
) -> Asked:
    """`text` is the box with its spelling corrected. `preferences_of` reads the preferences, given a box."""
    box = typed(text, vocabulary)
    sent = asking.usual(query.preferences) if query.preferences else None
    if query.requirements is not None and not (query.preferences and _edited(query.preferences, query.stamp)):
        requirements = query.requirements
        preferences = edits.preferences_after(requirements, sent or preferences_of(box.about_work))
    elif sent:
        before = (
            _read(query, box, job, sent, vocabulary) if query.requirements is None else query.requirements
        )
        preferences, requirements = sent, edits.requirements_after(sent, before)
    else:
        preferences = preferences_of(box.about_work)
        if preferences.title:
            # In Chinese, all that describes the person stands before 的.
            preferences.title = re.sub(
                "^.*的(?=..)|^(?:招聘|诚聘|寻找|找)(?:一[名位个])?", "", preferences.title
            )
        requirements = _read(query, box, job, preferences, vocabulary)
        preferences = edits.agreeing(preferences, requirements)
    update = {"preferences": preferences, "requirements": requirements, "stamp": edits.stamp(preferences)}
    return Asked(query.model_copy(update=update), preferences, box.text)


def _edited(preferences: Preferences, stamp: str | None) -> bool:
    return stamp is not None and stamp != edits.stamp(preferences)


def _read(
    query: Query, box: Typed, job: Job | None, preferences: Preferences, vocabulary: Vocabulary
) -> list[Requirement]:
    description = relevant(
        "\n".join(filter(None, [box.pasted, job.description if job else None, query.job_description]))
    )
    is_resume = postings.is_resume(description)
    found = list(box.requirements)
    if job and (stored := job.requirements) is not None and not query.job_description:
        typed_role = query.text and _need_of_role(query, box, None, is_resume) == "must"
        role = of_title(preferences.title, vocabulary, "must") if typed_role and preferences.title else []
        return merged([*found, *role, *stored]) if query.text else list(stored)
    # The words of a boolean string's conditions are read above, and are no part of a title.
    parsed, title = parse(box.about_work), preferences.title
    if parsed.conditions and not box.pasted:
        has_role = any(one.kind == "role" and one.need != "exclude" for one in found)
        title = (
            None
            if has_role
            else asking.preferences(" ".join(parsed.preferred), job.title if job else None, description).title
        )
    if title:
        found += of_title(title, vocabulary, _need_of_role(query, box, job, is_resume))
    if not is_resume:
        found += described(description, vocabulary)
    if preferences.years:
        found.append(Requirement(kind="years", min_years=preferences.years, need="nice"))
    if job and job.location and (job.location.city or job.location.region or job.location.country):
        place = ", ".join(filter(None, [job.location.city, job.location.region, job.location.country]))
        found.append(Requirement(kind="place", any_of=[place[:ALTERNATIVE_CHARACTERS]], need="nice"))
        found = [
            needed(one, "nice") if one.kind == "place" and one not in box.requirements else one
            for one in found
        ]
    # What the box names is read in full above; other words of it would only repeat a part.
    more = preferences.skills if description or query.like or parse(box.text).conditions else []
    return edits.with_skills(merged(found), more)


def _need_of_role(query: Query, box: Typed, job: Job | None, is_resume: bool) -> Need:
    """An example person's title only hints at the role, as does a bare job that says little but where it is."""
    if not box.pasted and asking.preferences(" ".join(parse(box.about_work).preferred)).title:
        return "must"
    if job and job.title:
        return "nice" if job.location and not job.description else "must"
    return "must" if (query.job_description or box.pasted or job) and not is_resume else "nice"
