"""Lets through only the records of tenants that exist. The tenant `default` costs no request."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from opensearchpy import AsyncOpenSearch

from talentloop.infra.kafka.allowance import Allowances
from talentloop.infra.privacy.tenants import erase_data
from talentloop.infra.process.loops import patiently
from talentloop.infra.settings import Settings
from talentloop.infra.stores.markers import Markers
from talentloop.infra.stores.state.person import Place
from talentloop.infra.stores.tenants import Tenants, unknown
from talentloop.schemas.decision import Decision
from talentloop.schemas.events import Event


class Arrival(NamedTuple):
    item: Event | Decision
    place: Place
    at: datetime


class Tenancy:
    def __init__(self, client: AsyncOpenSearch, settings: Settings) -> None:
        self._client = client
        self._settings = settings
        self._markers = Markers(client, settings)
        self._tenants = Tenants(client, settings)
        self._allowances = Allowances()

    async def admit(self, batch: Sequence[Arrival]) -> tuple[list[Arrival], dict[Place, str]]:
        """Those to write, and the dead letters' reasons. What a deleted tenant had sent is neither."""
        names = {one.item.tenant for one in batch}
        known, erased = await self._existing(names), await self._markers.erased_tenants(names)
        current = [one for one in batch if one.item.tenant not in erased or one.at > erased[one.item.tenant]]
        return (
            [one for one in current if one.item.tenant in known],
            {one.place: str(unknown(one.item.tenant)) for one in current if one.item.tenant not in known},
        )

    async def flood(self, live: Sequence[Arrival]) -> set[Place]:
        """Those past their tenant's allowance, if there is another tenant whom they could delay.

        It goes by when they reached Kafka, so what piled up during an outage is no flood.
        """
        past = {
            one.place
            for one in live
            if not isinstance(one.item, Decision) and self._allowances.exceeded(one.item, one.at.timestamp())
        }
        matters = bool(past) and await patiently(self._tenants.several)
        return past if matters else set()

    async def confirm(self, written: Sequence[Arrival]) -> None:
        """Erase again a tenant whose deletion may have passed these writes by."""
        names = {one.item.tenant for one in written}
        for name in names - await self._existing(names):
            await erase_data(self._client, self._settings.for_tenant(name))

    async def _existing(self, names: set[str]) -> set[str]:
        """As of now, which a `Tenants` that is kept would not tell."""
        return set(await Tenants(self._client, self._settings).among(names))
