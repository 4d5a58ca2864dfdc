import stat
import zipfile

import pytest

from talentloop.infra.local.archive import backup, pack, restore
from talentloop.infra.local.home import Home
from talentloop.infra.local.wiring import SERVICES, Wiring
from talentloop.infra.privacy import erasures
from talentloop.infra.settings import load_settings
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.events import EVENT

SEGMENT = "services/kafka/data/é.log"


def stopped_home(path, content="first", **wiring):
    Home(path).create()
    Wiring(**{"services": list(SERVICES)} | wiring).write(Home(path))
    (path / SEGMENT).parent.mkdir(parents=True)
    (path / SEGMENT).write_text(content)
    return load_settings({"home": path})


def erasure(person):
    return EVENT.validate_python(
        {"type": "candidate.erased", "id": person, "at": "2020-01-01T00:00:00Z", "candidate_id": person}
    )


@pytest.fixture
def file(tmp_path):
    settings = stopped_home(tmp_path / "old")
    (settings.home / "talentloop.toml").write_text(
        "funnel.l2 = 7\nkafka.registry_url = 'https://me:in-a-url@registry.test'\n[greenhouse]\nsecret = 'hook-secret'"
    )
    Home(settings.home).api_key.write_text("tl_the_admin_key")
    erasures.append(settings.home, [erasure("before")])
    return pack(Home(settings.home), {}, tmp_path)


def test_a_backup_holds_no_key_password_or_secret_setting(file, tmp_path):
    with zipfile.ZipFile(file) as archive:
        held = b"".join(map(archive.read, archive.namelist())).decode()
    wiring = Wiring.read(Home(tmp_path / "old"))
    passwords = [value for name, value in wiring if name.endswith("password")]
    assert len(passwords) == len(SERVICES)
    assert [
        secret for secret in ("hook-secret", "in-a-url", "tl_the_admin_key", *passwords) if secret in held
    ] == []


def test_a_new_home_gets_the_data_and_the_settings_for_its_owner_alone(file, tmp_path):
    restore(load_settings({"home": tmp_path / "new"}), file)
    assert (tmp_path / "new" / SEGMENT).read_text() == "first"
    assert load_settings({"home": tmp_path / "new"}).funnel.l2 == 7
    assert {stat.S_IMODE(path.stat().st_mode) for path in (file, tmp_path / "new" / SEGMENT)} == {0o600}


def test_nothing_is_overwritten_unless_asked(file, tmp_path):
    settings = stopped_home(tmp_path / "used", "second")
    with pytest.raises(InvalidInput, match="exists"):
        backup(settings, file)
    with pytest.raises(InvalidInput, match="--replace"):
        restore(settings, file)
    assert (settings.home / SEGMENT).read_text() == "second"
    restore(settings, file, replace=True)
    assert (settings.home / SEGMENT).read_text() == "first"


def test_erasures_of_the_home_and_of_the_backup_are_both_kept(file, tmp_path):
    settings = stopped_home(tmp_path / "used")
    (settings.home / erasures.FILE).write_text('{"type": "candidate.era')  # as a crash leaves it
    erasures.append(settings.home, [erasure("since")])
    restore(settings, file, replace=True)
    assert erasures.recorded(settings.home) == [erasure("since"), erasure("before")]
    assert Home(settings.home).erasures_due.exists()


@pytest.mark.parametrize("damage", [lambda data: data[:-30], lambda data: data.replace(b"K\xcb,", b"K\xcc,")])
def test_a_damaged_file_leaves_the_home_as_it_was(file, tmp_path, damage):
    file.write_bytes(damage(file.read_bytes()))
    settings = stopped_home(tmp_path / "used", "second")
    with pytest.raises(InvalidInput, match="is damaged"):
        restore(settings, file, replace=True)
    assert (settings.home / SEGMENT).read_text() == "second"


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    with zipfile.ZipFile(tmp_path / "later.zip", "w") as archive:
        archive.writestr("backup.json", '{"format": 3}')
    with pytest.raises(InvalidInput, match="Upgrade"):
        restore(load_settings({"home": tmp_path / "new"}), tmp_path / "later.zip")


def test_a_backup_of_another_namespace_is_refused_rather_than_shown_empty(file, tmp_path):
    with pytest.raises(InvalidInput, match="TALENTLOOP_NAMESPACE=talentloop"):
        restore(load_settings({"home": tmp_path / "new", "namespace": "other"}), file)


def test_a_home_that_uses_an_outside_service_is_not_half_copied(tmp_path):
    settings = stopped_home(tmp_path / "mixed", services=["opensearch", "redis", "mlflow"])
    with pytest.raises(InvalidInput, match="your own kafka"):
        backup(settings, tmp_path / "backup.zip")
