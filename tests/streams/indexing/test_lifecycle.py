import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from talentloop.infra.llm import client as llm
from talentloop.infra.opensearch import indexes
from talentloop.infra.opensearch.health import index_status
from talentloop.infra.settings.text import TextSettings
from talentloop.schemas.errors import Unavailable
from talentloop.serving.text.in_service import text_in_service
from talentloop.streams.indexing import builder, preparer
from talentloop.streams.indexing.lifecycle import Lifecycle


class Embeddings(BaseHTTPRequestHandler):
    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["content-length"])))["input"]
        status = self.server.status(texts)
        self.server.embedded += texts if status == 200 else []
        rows = [{"index": n, "embedding": [len(text), text.count("e"), 1, 2]} for n, text in enumerate(texts)]
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps({"data": rows}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch):
    monkeypatch.setattr(llm, "FIRST_PAUSE_S", 0.01)
    with ThreadingHTTPServer(("127.0.0.1", 0), Embeddings) as server:
        server.status, server.embedded = lambda texts: 200, []
        server.text = TextSettings(
            encoder="scripted", encoder_url=f"http://127.0.0.1:{server.server_port}/v1"
        )
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def changed(world, text=None, shards=1, grace=0):
    settings = world.settings
    return settings.model_copy(
        update={
            "text": text or settings.text,
            "opensearch": settings.opensearch.model_copy(update={"shards": shards}),
            "learning": settings.learning.model_copy(
                update={"poll_seconds": 0.1, "index_grace_minutes": grace}
            ),
        }
    )


async def found(world, index):
    alias = indexes.live(world.settings, index.spec.encoder)
    await indexes.refresh(world.client, world.settings)
    answer = await world.client.search(index=alias, body={"query": {"exists": {"field": "ref"}}, "size": 99})
    return {hit["_id"] for hit in answer["hits"]["hits"]}


def held(world):
    return indexes.every(world.client, world.settings)


async def until(world, check):
    async def holds():
        return check(await held(world))

    await world.until(holds)
    return await held(world)


async def test_a_new_encoders_index_resumes_after_a_429_while_the_old_one_serves(
    world, endpoint, monkeypatch
):
    monkeypatch.setattr(builder, "ENDPOINT_BATCH", 2)
    people = {f"c{n}" for n in range(10)}
    await world.agents.candidates([(world.upsert(one, title=f"cook {one}"), None) for one in sorted(people)])
    endpoint.status = lambda texts: 429 if any("c6" in text for text in texts) else 200
    new = changed(world, endpoint.text)
    async with world.running(Lifecycle(world.client, new).run()):
        old, _ = await until(world, lambda both: len(both) == 2 and both[1].meta.done == 6)
        assert await index_status(world.client, new) == (None, (6, 10), [])
        assert await text_in_service(world.client, new) == world.settings.text
        agents = world.agents_with(new)
        await agents.candidates([(world.upsert("late"), None)])
        await agents.candidates([(world.event("candidate.erased", candidate_id="c0"), None)])
        people ^= {"late", "c0"}
        assert await found(world, old) == people
    endpoint.status, endpoint.embedded = lambda texts: 200, []
    async with world.running(Lifecycle(world.client, new).run()):
        (index,) = await until(world, lambda left: len(left) == 1)
    assert index.spec.encoder != old.spec.encoder
    assert await found(world, index) == people
    assert not [text for text in endpoint.embedded if "c1" in text]
    assert await text_in_service(world.client, new) == endpoint.text


async def test_workers_with_different_settings_drop_nothing_until_the_old_one_has_gone(world):
    await world.agents.candidates([(world.upsert(f"c{n}"), None) for n in range(5)])
    old, new = changed(world), changed(world, shards=2)
    staying = Lifecycle(world.client, old)
    async with world.running(staying.run()):
        await staying.whole.wait()
        coming = Lifecycle(world.client, new)
        async with world.running(coming.run()):
            await coming.whole.wait()
            await coming.tend()
            assert [(one.spec.shards, one.live) for one in await held(world)] == [(1, True), (2, False)]
            await world.handle(world.upsert("late"))
            assert "opensearch.shards" in (await index_status(world.client, new)).notices[0]
    async with world.running(Lifecycle(world.client, new).run()):
        (index,) = await until(world, lambda left: len(left) == 1)
    assert (index.spec.shards, len(await found(world, index))) == (2, 6)


async def test_a_deleted_search_index_is_absent_until_whole_and_a_deleted_store_is_never_made_anew(world):
    await world.handle(world.upsert("a"))
    (index,) = await held(world)
    await world.client.indices.delete(index=index.name)
    with pytest.raises(Unavailable):
        await indexes.write(world.client, index, [("a", 9, {})])
    await world.handle(world.upsert("b"))
    assert await held(world) == []
    assert "not built yet" in (await index_status(world.client, world.settings)).problem
    await Lifecycle(world.client, world.settings).build()
    assert await found(world, index) == {"a", "b"}

    await world.client.indices.delete(index=world.stores.profiles.index)
    await world.stores.ensure()
    with pytest.raises(Unavailable):
        await world.handle(world.upsert("c"))
    assert "-profiles is missing" in (await index_status(world.client, world.settings)).problem
    await world.stores.ensure(anew=True)
    await Lifecycle(world.client, world.settings).build()
    await world.handle(world.upsert("a"))
    assert await found(world, index) == {"a"}


async def test_an_erasure_reaches_an_index_of_format_1_until_it_is_dropped(world):
    name = f"{world.settings.namespace}-search-1-abc"
    mappings = {"dynamic": "strict", "_meta": {"ready": True}, "properties": {"ref": {"type": "long"}}}
    await world.client.indices.create(index=name, body={"mappings": mappings})
    await world.client.index(index=name, id="a", body={"ref": 1})
    await Lifecycle(world.client, world.settings).adopt()
    await world.handle(
        *(world.event("candidate.erased", candidate_id="a", tenant=t) for t in ("default", "acme"))
    )
    assert (await world.client.get(index=name, id="a"))["_source"] == {}
    await world.stores.profiles.apply([(world.upsert("by an old agent"), None)])
    await Lifecycle(world.client, world.settings).build()
    assert await found(world, (await held(world))[1]) == {"by an old agent"}
    async with world.running(Lifecycle(world.client, changed(world)).run()):
        await until(world, lambda left: len(left) == 1)


async def test_a_profile_that_cannot_be_encoded_or_indexed_holds_up_nobody(world, endpoint, monkeypatch):
    def read(candidate, *more, read=preparer.read):
        return read(candidate, *more) if candidate.title != "poison" else 1 / 0

    monkeypatch.setattr(preparer, "read", read)
    endpoint.status = lambda texts: 500 if max(map(len, texts)) > 500 else 400 if "rude" in texts else 200
    await world.handle(world.upsert("poisoned", title="Chef"))
    people = {"long": {"summary": "cooks " * 900}, "rude": {"title": "rude"}, "poisoned": {"title": "poison"}}
    batch = [(world.upsert(key, **fields), ("t", 0, n)) for n, (key, fields) in enumerate(people.items())]
    assert [*await world.agents.candidates(batch)] == [("t", 0, 2)]
    await Lifecycle(world.client, changed(world, endpoint.text)).build()
    assert [await found(world, index) for index in await held(world)] == [{"long", "rude"}] * 2


async def test_only_a_lone_node_on_this_machine_keeps_no_documents_for_replicas(world, monkeypatch):
    async def keeps_them(encoder):
        spec = indexes.Spec(encoder=encoder, shards=1)
        await indexes.create(world.client, world.settings, spec, {})
        (index,) = (await world.client.indices.get_mapping(index=indexes.name(world.settings, spec))).values()
        return index["mappings"]["_source"].get("recovery_source_enabled", True)

    assert not await keeps_them("here")
    monkeypatch.setattr(indexes, "is_loopback", lambda host: False)
    assert await keeps_them("elsewhere")
