"""One tenant's saved searches, ready to be checked against a batch of people. Needs no service."""

import logging
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from talentloop.infra.opensearch.client import Json
from talentloop.infra.opensearch.mapping import findable
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.requirements import Requirement
from talentloop.schemas.saved_search import MatchedSearch, SavedSearch
from talentloop.schemas.scope import Scope
from talentloop.serving.alerts.batch import Batch, rows
from talentloop.serving.alerts.conditions import Compiler, Condition, passing
from talentloop.serving.language import roles
from talentloop.serving.profiles.cards import Cards
from talentloop.serving.profiles.holdings import key, term
from talentloop.serving.profiles.index_document import mapping
from talentloop.serving.search.rank.judge import SAME_ROLE
from talentloop.serving.search.retrieve import clauses, dsl, musts
from talentloop.serving.text.encoder import Encoder

log = logging.getLogger(__name__)
_LIKE_ROLE = "like_role"
"""A field that only a batch has: the roles that mean the same as the person's title."""
_HELPER = dsl.is_("holdings", term(key("helper")))


class Watch(NamedTuple):
    id: str
    told_as: MatchedSearch
    conditions: tuple[Condition, ...]


class Watchlist:
    """For one encoder and one day. Its methods block, and must not run at once.

    It asks the index's side of the one judgement, `retrieve.musts`, and a test holds it to `rank.judge`.
    """

    def __init__(self, tenant: str, encoder: Encoder, today: date) -> None:
        self.encoder, self.today, self._tenant = encoder, today, tenant
        types = {name: field["type"] for name, field in mapping(encoder.dim).items()}
        self._compiler = Compiler(types | {_LIKE_ROLE: "keyword"})
        self.watches: dict[str, Watch] = {}
        self._by_first: dict[Condition, dict[str, Watch]] = {}
        """Most searches are ruled out together, by the first condition that they share."""
        self._musts: dict[str, Condition] = {}
        self._roles: dict[str, None] = {}
        self._role_vectors = np.zeros((0, encoder.dim), np.float32)

    def add(self, searches: Collection[SavedSearch]) -> None:
        named = {name for saved in searches for one in saved.musts if _is_role(one) for name in one.any_of}
        if new := sorted(named - self._roles.keys()):
            self._role_vectors = np.concatenate([self._role_vectors, self.encoder.titles(new, query=True)])
            self._roles |= dict.fromkeys(new)
        for saved in searches:
            told_as = MatchedSearch(
                id=saved.id, name=saved.name, actor=saved.actor, job_id=saved.search.job_id
            )
            watch = Watch(saved.id, told_as, self._conditions(saved))
            self.watches[watch.id] = self._by_first.setdefault(watch.conditions[0], {})[watch.id] = watch

    def remove(self, ids: Iterable[str]) -> None:
        for watch in map(self.watches.pop, ids):
            del self._by_first[watch.conditions[0]][watch.id]

    def meeting(self, documents: Sequence[Json]) -> list[tuple[Watch, int]]:
        """Each search with the row of each index document that meets it."""
        batch = Batch(self._with_roles(documents), self._compiler.types, self._compiler.lists)
        found = []
        for first, watches in self._by_first.items():
            if some := passing((first,), batch, batch.everyone):
                for watch in watches.values():
                    if met := passing(watch.conditions, batch, some):
                        found += [(watch, row) for row in rows(met)]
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
            if _is_role(one):
                meant = {"terms": {_LIKE_ROLE: one.any_of}}
                unless = [] if any(map(roles.is_helper, one.any_of)) else [dsl.none_of([_HELPER])]
                clause = dsl.any_of([clause, dsl.all_of([meant, *unless])])
            self._musts[name] = self._compiler.condition(clause)
        return self._musts[name]

    def _with_roles(self, documents: Sequence[Json]) -> Sequence[Json]:
        if not self._roles:
            return documents
        titles = Cards.unpack([document["card"] for document in documents], self.encoder.dim).title_vectors
        like: list[list[str]] = [[] for _ in documents]
        names = list(self._roles)
        for at in np.flatnonzero(titles @ self._role_vectors.T >= SAME_ROLE).tolist():
            row, role = divmod(at, len(names))
            like[row].append(names[role])
        return [document | {_LIKE_ROLE: own} for document, own in zip(documents, like, strict=True)]


def _is_role(one: Requirement) -> bool:
    return one.kind == "role" and one.need == "must"
