"""Deleting a tenant, with all that it had."""

import asyncio

from opensearchpy import AsyncOpenSearch

from talentloop.infra.llm.cache import SharedAnswers
from talentloop.infra.mlflow.registry import Registry
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch import indexes
from talentloop.infra.privacy import erasures, scrub
from talentloop.infra.redis import client as redis
from talentloop.infra.settings import Settings
from talentloop.infra.stores import Stores, outcome_keys
from talentloop.infra.stores.api_keys import Keys
from talentloop.infra.stores.tenants import RECHECK_SECONDS, Tenant, Tenants


async def delete_tenant(client: AsyncOpenSearch, settings: Settings) -> Tenant:
    """Deletes `settings.tenant`: its keys, data and models. After a failure, call it again."""
    tenants = Tenants(client, settings)
    tenant = await tenants.mark_deleted(settings.tenant)
    await asyncio.to_thread(erasures.record_deleted_tenant, settings)
    await Keys(client, settings).erase()
    # Until every process knows. What one of them writes until then is erased with the rest.
    await asyncio.sleep(RECHECK_SECONDS)
    await erase_data(client, settings)
    if settings.mlflow.url:
        async with Registry(settings) as registry:
            await registry.delete()
    return await tenants.put(tenant.model_copy(update={"erased": True}))


async def erase_data(client: AsyncOpenSearch, settings: Settings) -> None:
    """What the tenant has in OpenSearch and Redis. Its records in Kafka are never read again."""
    stores = Stores(client, settings)
    # Before the store too: a namesake's versions start afresh, so the index must forget the old ones first.
    await indexes.erase_tenant(client, settings)
    for store in stores.each:
        await store.delete_all()
    await SharedAnswers(client, settings).erase(settings.tenant)
    await stores.markers.tenant_erased(settings.tenant)
    await indexes.erase_tenant(client, settings)
    async with redis.connect(settings, timeout=10) as cache:
        await outcome_keys.erase_tenant(cache, settings)
        with redis.reaching():
            cursors = cache.scan_iter(f"{settings.namespace}:page:*:{settings.tenant}:*", 5000)
            for some in opensearch.chunks([cursor async for cursor in cursors], 5000):
                await cache.unlink(*some)
    await scrub.due(stores.markers)


async def erase_again(settings: Settings) -> None:
    """After a restore: delete the tenants that this home has deleted since the backup."""
    deleted = erasures.deleted_tenants(settings.home)
    async with opensearch.connect(settings) as client:
        for tenant in await Tenants(client, settings).all(deleted=True):
            if tenant.name in deleted and tenant.created < deleted[tenant.name] and not tenant.erased:
                await delete_tenant(client, settings.for_tenant(tenant.name))
