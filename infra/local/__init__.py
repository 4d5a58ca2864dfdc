"""A local deployment: the four services and our four roles, supervised, with no container."""

from talentloop.infra.local.lifecycle import (
    api_key,
    attend,
    down,
    pids,
    started_roles,
    supervisor,
    up,
    was_killed,
)
from talentloop.infra.local.wiring import variables
from talentloop.infra.process.heartbeats import ROLES

__all__ = [
    "ROLES",
    "api_key",
    "attend",
    "down",
    "pids",
    "started_roles",
    "supervisor",
    "up",
    "variables",
    "was_killed",
]
