import pytest

from talentloop.infra.process import preflight
from talentloop.infra.settings import load_settings
from talentloop.schemas.errors import InvalidInput


async def test_an_opensearch_that_is_too_old_is_refused_and_one_that_is_away_is_not(http_server, tmp_path):
    async def check(status, version):
        url = http_server(lambda request: (status, {"version": {"number": version}}))
        await preflight.check_versions(load_settings({"home": tmp_path, "opensearch.url": url}))

    await check(200, "2.13.0")
    await check(503, "")
    with pytest.raises(InvalidInput, match=r"OpenSearch is version 2\.9\.1.* 2\.13 or later"):
        await check(200, "2.9.1")


async def test_redis_is_asked_for_its_version(settings, monkeypatch):
    await preflight.check_versions(settings)
    monkeypatch.setitem(preflight.OLDEST, "Redis", (99, 0))
    with pytest.raises(InvalidInput, match=r"Redis is version \d"):
        await preflight.check_versions(settings)
