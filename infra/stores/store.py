"""What the stores share: an index for all tenants, and a read-change-write that is safe when two workers race."""

from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, ClassVar

from opensearchpy import AsyncOpenSearch

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch.client import CONFLICT, Json
from talentloop.infra.settings import Settings
from talentloop.infra.stores.ids import EVERY_TENANT, document_id, qualified, split
from talentloop.schemas.errors import TalentloopError
from talentloop.schemas.scope import DEFAULT_TENANT, Scope

FORMAT = 2
"""Format 2 only adds fields, so a document of format 1 is read where it lies."""
KEYWORD = {"type": "keyword", "doc_values": False}
DATE = {"type": "date"}


class Store:
    """Every method takes and gives the scope's own ids, and reaches no other tenant."""

    name: ClassVar[str]
    fields: ClassVar[Json] = {}
    """The fields that can be searched. The rest is only stored. One that holds an id holds it qualified."""

    def __init__(self, client: AsyncOpenSearch, settings: Settings, scope: Scope | None = None) -> None:
        self.client = client
        self.settings = settings
        self.scope = scope or Scope(settings.tenant)
        self.index = f"{settings.namespace}-{self.name}"
        self.write_alias = f"{settings.namespace}-write-{self.name}"
        self._every_tenant = self.scope.tenant == EVERY_TENANT.tenant

    def qualified(self, name: str) -> str:
        return name if self._every_tenant else qualified(self.scope.tenant, name)

    def plain(self, key: str) -> str:
        return key if self._every_tenant else split(key)[1]

    def owner(self, named: str) -> str:
        """Whose a record is: the tenant that it names, unless this store was made for another one."""
        return named if self._every_tenant or self.scope.tenant == DEFAULT_TENANT else self.scope.tenant

    @property
    def own(self) -> Json:
        """The clause that matches the tenant's documents."""
        if self._every_tenant:
            return {"match_all": {}}
        if self.scope.tenant == DEFAULT_TENANT:
            return {"bool": {"must_not": {"exists": {"field": "tenant"}}}}
        return {"term": {"tenant": self.scope.tenant}}

    @property
    def shards(self) -> int:
        return self.settings.opensearch.shards if self.fields else 1

    async def format(self) -> int | None:
        """None if the index is absent, and 0 if it is not ours."""
        found = await self.client.indices.get_mapping(index=self.index, ignore_unavailable=True)
        return next((held["mappings"].get("_meta", {}).get("format", 0) for held in found.values()), None)

    async def ensure(self) -> None:
        """Create the index if it is absent, upgrade it, and refuse a format that this build cannot read."""
        mappings = {"_meta": {"format": FORMAT}, "properties": self.fields | {"tenant": KEYWORD}}
        copies = opensearch.replication(self.settings)
        found = await self.format()
        if found is None:
            body = {
                "settings": {"number_of_shards": self.shards, "refresh_interval": "1s", **copies},
                "mappings": {"dynamic": False, **mappings},
                "aliases": {self.write_alias: {}},
            }
            return await opensearch.ensure_index(self.client, self.index, body)
        if not 1 <= found <= FORMAT:
            raise TalentloopError(
                f"The index {self.index} has format {found}, and this build reads formats 1 to {FORMAT}. "
                "Run the release that wrote it, or choose another `namespace`."
            )
        await self.client.indices.put_alias(index=self.index, name=self.write_alias)
        await self.client.indices.put_mapping(index=self.index, body=mappings)
        if self.settings.opensearch.replicas is not None:
            await self.client.indices.put_settings(index=self.index, body=copies)
        return await opensearch.answering(self.client, self.index)

    async def refresh(self) -> None:
        await opensearch.refresh(self.client, self.index)

    async def documents(self, ids: Iterable[str], **params: Any) -> dict[str, Json]:
        """The hits that exist, by id, as of now."""
        names = {self._document_id(name): name for name in ids}
        found = await opensearch.mget(self.client, self.index, names, **params)
        return {names[key]: hit for key, hit in found.items()}

    async def matching(self, terms: Mapping[str, Iterable[str]], **body: Any) -> list[Json]:
        """The hits in which one of the fields has one of its ids, as of the last refresh."""
        keys = {field: map(self.qualified, ids) for field, ids in terms.items()}
        return await opensearch.find(self.client, self.index, keys, **body)

    def hit_pages(self, *clauses: Json, **body: Any) -> AsyncIterator[list[Json]]:
        """All the tenant's hits that pass the clauses, as of the last refresh."""
        return opensearch.pages(self.client, self.index, {"bool": {"filter": [self.own, *clauses]}}, **body)

    async def write(self, actions: Iterable[tuple[str, str, Json, Json | None]]) -> list[Json]:
        """Send (operation, id, its options, document) rows, as `opensearch.bulk` does."""
        rows = (
            ({operation: {"_id": self._document_id(name), **options}}, self._owned(name, document))
            for operation, name, options, document in actions
        )
        return await opensearch.bulk(self.client, self.write_alias, rows, require_alias=True)

    async def append(self, documents: Iterable[tuple[str, Json]]) -> list[str]:
        """Store documents under their ids, and return the ids that were taken already."""
        # Never overwriting is what keeps a replay from naming an erased person again.
        actions: list[tuple[str, str, Json, Json | None]] = [
            ("create", name, {}, document) for name, document in documents
        ]
        results = zip(actions, await self.write(actions), strict=True)
        return [action[1] for action, result in results if result["status"] == CONFLICT]

    async def delete(self, ids: Iterable[str]) -> None:
        await self.write(("delete", name, {}, None) for name in ids)

    async def update(
        self, ids: Iterable[str], change: Callable[[str, Json | None], Json | None]
    ) -> dict[str, int]:
        """Store `change(id, document)` for each id, unless it is None, and return the versions that stand.

        Where another writer got in between, `change` is called again with what that one wrote.
        """
        versions: dict[str, int] = {}
        pending = list(ids)
        while pending:
            found = await self.documents(pending)
            changes = {
                name: change(name, found[name]["_source"] if name in found else None) for name in pending
            }
            written, pending = await self.swap(found, changes)
            versions |= {name: hit["_version"] for name, hit in found.items()} | written
        return versions

    async def swap(
        self, read: Mapping[str, Json], documents: Mapping[str, Json | None]
    ) -> tuple[dict[str, int], list[str]]:
        """Write each document that differs from its hit in `read`, unless someone else has written since.

        Returns the new versions, and the ids that someone else has written.
        """
        actions: list[tuple[str, str, Json, Json | None]] = []
        for name, new in documents.items():
            if new is not None and name not in read:
                actions.append(("create", name, {}, new))
            elif new is not None and self._owned(name, new) != read[name]["_source"]:
                guard = {"if_seq_no": read[name]["_seq_no"], "if_primary_term": read[name]["_primary_term"]}
                actions.append(("index", name, guard, new))
        results = dict(zip((action[1] for action in actions), await self.write(actions), strict=True))
        raced = [name for name, result in results.items() if result["status"] == CONFLICT]
        return {name: one["_version"] for name, one in results.items() if one["status"] != CONFLICT}, raced

    async def delete_all(self, *clauses: Json) -> None:
        """The tenant's documents that pass the clauses."""
        await self.refresh()
        async for page in self.hit_pages(*clauses, _source=False, size=5000):
            await self.delete(self.plain(hit["_id"]) for hit in page)
        await self.refresh()

    def _document_id(self, name: str) -> str:
        return document_id(self.qualified(name))

    def _owned(self, name: str, document: Json | None) -> Json | None:
        tenant = split(name)[0] if self._every_tenant else self.scope.tenant
        return document if document is None or tenant == DEFAULT_TENANT else document | {"tenant": tenant}


class Log(Store):
    """Records with a time, `at`, which are written once and expire."""

    async def count(self) -> int:
        await self.refresh()
        return int((await self.client.count(index=self.index, body={"query": self.own}))["count"])

    async def expire(self, before: datetime) -> None:
        await self.delete_all(between(None, before))


def between(since: datetime | None, until: datetime | None) -> Json:
    bounds = {name: at.isoformat() for name, at in (("gte", since), ("lt", until)) if at}
    return {"range": {"at": bounds}} if bounds else {"match_all": {}}
