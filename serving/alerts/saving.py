"""What a search asks of a person, fixed at the moment that it is saved."""

from collections.abc import Collection
from datetime import datetime

from talentloop.schemas.errors import Forbidden, InvalidInput
from talentloop.schemas.events import new_id
from talentloop.schemas.filters import Filters
from talentloop.schemas.saved_search import NewSavedSearch, SavedSearch
from talentloop.schemas.scope import Scope, lowered
from talentloop.schemas.search import Query
from talentloop.serving.language import asking
from talentloop.serving.language.box import parse
from talentloop.serving.language.words import STOP_WORDS, terms
from talentloop.serving.search.query import closed
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.search.retrieve import clauses

_WORDS = 12


def saved_search(
    new: NewSavedSearch, intent: Intent, scope: Scope, now: datetime, opened: Collection[str]
) -> SavedSearch:
    """`intent` is that of `new.search`, for this scope. `opened` are the attributes that any key may see."""
    query = new.search.query()
    filters = [each for each in (query.filters, intent.job_filters) if each]
    if any(each.applied or each.finalists for each in filters):
        raise InvalidInput(
            "A saved search watches profiles, so it cannot be limited to applicants or finalists. Remove that filter."
        )
    musts = [one for one in intent.requirements if one.need != "nice"]
    # Only a box with syntax is kept, since the agents parse each one again when they start.
    texts = [text for text in (query.text, intent.job_text) if text and parse(text).conditions]
    if not any(one.need == "must" for one in musts) and not texts:
        # Words that name no role or skill would only rank, and a match needs a yes or a no.
        words = [word for word in asking.plain(query.text or "").split() if set(terms(word)) - STOP_WORDS]
        texts += [" AND ".join(f'"{word.replace(chr(34), "")}"' for word in words[:_WORDS])] if words else []
    if not (clauses.labelled(texts, filters, now.date(), scope) or musts):
        raise InvalidInput(
            "Everyone would meet this search. Add a title, a skill or a filter, and save it again."
        )
    return SavedSearch(
        id=new_id(),
        name=new.name,
        actor=new.actor or new.search.actor,
        saved_at=now,
        groups=None if scope.groups is None else sorted(scope.groups),
        closed=_uses_closed(query, Scope(scope.tenant, scope.groups, lowered(opened)), now),
        search=query,
        musts=musts,
        filters=[*filters, *([Filters.model_validate({"exclude_ids": query.like})] if query.like else [])],
        texts=texts,
    )


def _uses_closed(query: Query, recruiter: Scope, now: datetime) -> bool:
    try:
        closed.check(query.filters.attributes if query.filters else (), recruiter)
        clauses.labelled([query.text], [], now.date(), recruiter)
    except Forbidden:
        return True
    return False
