"""Whom a search for a past job would rank today: the people from among whom weak negatives are drawn."""

from datetime import UTC, datetime

from talentloop.infra.opensearch import indexes
from talentloop.infra.opensearch.search_index import SearchIndex
from talentloop.infra.stores import Stores
from talentloop.schemas.errors import InvalidInput
from talentloop.serving.models.version import Model
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.search.rank import stages
from talentloop.serving.search.retrieve import clauses
from talentloop.serving.search.retrieve.retrieval import Retrieval


async def funnel(stores: Stores, model: Model, intent: Intent) -> list[str]:
    """The ids that fusion passes on to L1. Unlike a search, it knows nothing of the job's feedback."""
    now, depth = datetime.now(UTC), stores.settings.funnel
    index = SearchIndex(stores.client, indexes.live(stores.settings, model.encoder.id), stores.scope)
    try:
        hard = [
            one.clause
            for one in clauses.labelled([intent.job_text], intent.filters, now.date(), stores.scope)
        ]
    except InvalidInput:  # a job that cannot be searched
        return []
    found = await Retrieval(intent, index, hard, now.date(), depth.retrieve).run()
    return stages.fuse(stages.judged(intent, found, now), found.protected, model, depth.fused).cards.ids
