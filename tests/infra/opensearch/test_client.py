from talentloop.infra.opensearch import client as opensearch


async def test_a_sorted_scan_gives_every_document_in_order(settings):
    index = f"{settings.namespace}-scanned"
    times = [1767225600000 + n % 1000 * 8640000 + n // 1000 * 1000 for n in range(25_000)]
    async with opensearch.connect(settings) as client:
        await opensearch.ensure_index(client, index, {"mappings": {"properties": {"at": {"type": "date"}}}})
        await opensearch.bulk(client, index, (({"index": {}}, {"at": at}) for at in times))
        await opensearch.refresh(client, index)
        assert [hit["_source"]["at"] async for hit in opensearch.scan(client, index, sort=["at"])] == sorted(
            times
        )
        assert [page async for page in opensearch.pages(client, index, {"term": {"at": 0}})] == []
