"""One tenant's saved searches, ready to be checked against a batch of people. Needs no service."""

import logging
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from typing import NamedTuple

from talentloop.infra.opensearch.client import Json
from talentloop.infra.opensearch.mapping import findable
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.requirements import Requirement
from talentloop.schemas.saved_search import MatchedSearch, SavedSearch
from talentloop.schemas.scope import Scope
from talentloop.serving.alerts.batch import Batch, rows
from talentloop.serving.alerts.conditions import Compiler, Condition, passing
from talentloop.serving.alerts.roles import LIKE_ROLE, Roles, is_role
from talentloop.serving.profiles.index_document import mapping
from talentloop.serving.search.retrieve import clauses, dsl, musts
from talentloop.serving.text.encoder import Encoder

log = logging.getLogger(__name__)


class Watch(NamedTuple):
    id: str
    told_as: MatchedSearch
    conditions: tuple[Condition, ...]


class Watchlist:
    """For one encoder and one day. Its methods block, and must not run at once.

    It checks musts by the clauses of `retrieve.musts`. A test keeps its verdicts equal to those of `rank.judge`.
    """

    def __init__(self, tenant: str, encoder: Encoder, today: date) -> None:
        self.encoder, self.today, self._tenant = encoder, today, tenant
        types = {name: field["type"] for name, field in mapping(encoder.dim).items()}
        self._compiler = Compiler(types | {LIKE_ROLE: "keyword"})
        self.watches: dict[str, Watch] = {}
        self._by_first: dict[Condition, dict[str, Watch]] = {}
        """Most searches are ruled out together, by the first condition that they share."""
        self._musts: dict[str, Condition] = {}
        self._roles = Roles(encoder, self._compiler)

    def add(self, searches: Collection[SavedSearch]) -> None:
        self._roles.learn(one for saved in searches for one in saved.musts if is_role(one))
        for saved in searches:
            told_as = MatchedSearch(
                id=saved.id, name=saved.name, actor=saved.actor, job_id=saved.search.job_id
            )
            watch = Watch(saved.id, told_as, self._conditions(saved))
            self.watches[watch.id] = self._by_first.setdefault(watch.conditions[0], {})[watch.id] = watch

    def remove(self, ids: Iterable[str]) -> None:
        for watch in map(self.watches.pop, ids):
            first = watch.conditions[0]
            del self._by_first[first][watch.id]
            if not self._by_first[first]:
                del self._by_first[first]

    def meeting(self, documents: Sequence[Json]) -> list[tuple[Watch, int]]:
        """Each search with the row of each index document that meets it."""
        batch = Batch(self._roles.among(documents), self._compiler.types, self._compiler.lists)
        found = []
        for first, watches in self._by_first.items():
            if some := passing((first,), batch, batch.everyone):
                for watch in watches.values():
                    if met := passing(watch.conditions, batch, some):
                        found += [(watch, row) for row in rows(met)]
        self._roles.forget_people()
        return found

    def _conditions(self, saved: SavedSearch) -> tuple[Condition, ...]:
        """First the skills and licences, which few people have, and last the scope, which most pass."""
        scope = Scope(self._tenant, None if saved.groups is None else frozenset(saved.groups))
        try:
            hard = [one.clause for one in clauses.labelled(saved.texts, saved.filters, self.today, scope)]
        except InvalidInput:
            log.warning("The saved search %s can no longer be read, and matches nobody", saved.id)
            hard = [dsl.NOBODY]
        ordered = sorted(
            saved.musts, key=lambda one: (one.need != "must", one.kind not in ("certificate", "skill"))
        )
        return *map(self._must, ordered), *map(
            self._compiler.condition, [*hard, *findable(scope, self.today)]
        )

    def _must(self, one: Requirement) -> Condition:
        if (name := one.model_dump_json(exclude_defaults=True)) not in self._musts:
            clause = musts.met(one, self.today)
            self._musts[name] = (
                self._roles.condition(one, clause) if is_role(one) else self._compiler.condition(clause)
            )
        return self._musts[name]
