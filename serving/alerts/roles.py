"""Who has a role, by `rank.judge`'s rules, for thousands of roles at once. The index knows only a title's words."""

from collections.abc import Iterable, Sequence

import numpy as np

from talentloop.infra.opensearch.client import Json
from talentloop.schemas.requirements import Requirement
from talentloop.serving.alerts.batch import Batch, Bits, rows
from talentloop.serving.alerts.conditions import Compiler, Condition
from talentloop.serving.language import roles
from talentloop.serving.profiles.cards import Cards
from talentloop.serving.profiles.holdings import NOW, key, term
from talentloop.serving.search.rank.judge import IN_CHARGE, SAME_ROLE, SAME_TRADE
from talentloop.serving.search.rank.requirements import ways
from talentloop.serving.search.retrieve import dsl
from talentloop.serving.search.retrieve.dsl import Clause
from talentloop.serving.text.encoder import Encoder

LIKE_ROLE = "like_role"
"""A field that only a batch has: the roles that mean the same as the person's title."""
_NO_HELPER = dsl.none_of([dsl.is_("holdings", term(key("helper")))])
_IN_CHARGE = dsl.any_of(
    [{"range": {"seniority": {"gte": IN_CHARGE}}}, dsl.is_("holdings", term(key("role", "manager") | NOW))]
)


def is_role(one: Requirement) -> bool:
    return one.kind == "role" and one.need == "must"


class Roles:
    def __init__(self, encoder: Encoder, compiler: Compiler) -> None:
        self._encoder, self._compiler = encoder, compiler
        self._rows: dict[str, int] = {}
        self._vectors = np.zeros((0, encoder.dim), np.float32)
        self._people = np.zeros((2, 0, encoder.dim), np.float32)
        """The title vectors and the profile vectors of the batch in hand."""

    def learn(self, wanted: Iterable[Requirement]) -> None:
        if new := sorted({name for one in wanted for name in one.any_of} - self._rows.keys()):
            self._vectors = np.concatenate([self._vectors, self._encoder.titles(new, query=True)])
            self._rows |= {name: row for row, name in enumerate(new, len(self._rows))}

    def among(self, documents: Sequence[Json]) -> Sequence[Json]:
        """The documents with `LIKE_ROLE`. The conditions then speak of these people."""
        if not self._rows:
            return documents
        cards = Cards.unpack([document["card"] for document in documents], self._encoder.dim)
        self._people = np.stack([cards.title_vectors, cards.profile_vectors])
        like: list[list[str]] = [[] for _ in documents]
        names = list(self._rows)
        for at in np.flatnonzero(self._people[0] @ self._vectors.T >= SAME_ROLE).tolist():
            row, role = divmod(at, len(names))
            like[row].append(names[role])
        return [document | {LIKE_ROLE: own} for document, own in zip(documents, like, strict=True)]

    def forget_people(self) -> None:
        self._people = self._people[:, :0].copy()

    def condition(self, role: Requirement, worded: Clause) -> Condition:
        """`worded` passes those whose recent titles have the role's words."""
        meant = [{"terms": {LIKE_ROLE: role.any_of}}]
        meant += [] if any(map(roles.is_helper, role.any_of)) else [_NO_HELPER]
        meant += [_IN_CHARGE] if all(map(roles.is_in_charge, role.any_of)) else []
        surely = self._compiler.condition(dsl.any_of([worded, dsl.all_of(meant)]))
        words = ([{"terms": {"holdings": word.terms}} for word in way.holdings] for way in ways(role))
        ever = self._compiler.condition(dsl.any_of(map(dsl.all_of, words)))
        own = [self._rows[name] for name in role.any_of]

        def condition(batch: Batch) -> Bits:
            bits = surely(batch)
            for row in rows(ever(batch) & ~bits):
                bits |= bool((self._people[:, row] @ self._vectors[own].T).max() >= SAME_TRADE) << row
            return bits

        return condition
