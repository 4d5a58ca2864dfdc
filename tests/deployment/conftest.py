import pytest

from talentloop.infra.local.home import Home, write_private
from talentloop.infra.settings import load_settings


@pytest.fixture(scope="session")
def whole(temporary_home, talentloop):
    """A deployment with services of its own, which these tests may stop and kill. They leave it running."""
    with temporary_home() as empty:
        Home(empty.home).create()
        write_private(empty.home / "talentloop.toml", "opensearch.shards = 3")
        talentloop(empty.home, "up", "--detach")
        yield load_settings({"home": empty.home})
