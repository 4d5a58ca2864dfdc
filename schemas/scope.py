"""Whose data a request may reach. Stores and indexes take a scope and add its clauses themselves."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated

from pydantic import StringConstraints

DEFAULT_TENANT = "default"
"""Owns whatever names no tenant."""
Tenant = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9_-]{0,62}$")]


@dataclass(frozen=True, slots=True)
class Scope:
    tenant: str = DEFAULT_TENANT
    groups: frozenset[str] | None = None
    """In lower case. None sees everyone in the tenant, as the agents, training and erasure must."""
    open_attributes: frozenset[str] | None = None
    """In lower case: those that may be seen, filtered and counted by. None opens them all."""

    def sees(self, visible_to: Collection[str]) -> bool:
        return self.groups is None or not visible_to or not self.groups.isdisjoint(lowered(visible_to))

    def opens(self, attribute: str) -> bool:
        return self.open_attributes is None or attribute.casefold() in self.open_attributes


def lowered(names: Collection[str]) -> frozenset[str]:
    return frozenset(name.casefold() for name in names)
