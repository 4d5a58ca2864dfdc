import json
import os
import socket

import pytest

from talentloop.infra import local
from talentloop.infra.local.home import Home
from talentloop.infra.local.wiring import Wiring, environment, variables, wire
from talentloop.infra.settings import load_settings
from talentloop.schemas.errors import InvalidInput


def wired(folder, flags=None):
    home = Home(folder)
    home.create()
    wire(load_settings({"home": folder} | (flags or {})))
    return Wiring.read(home)


def test_ports_are_kept_unless_somebody_took_one(tmp_path):
    first = wired(tmp_path)
    assert wired(tmp_path) == first
    with socket.create_server(("127.0.0.1", first.ports["api"])):
        second = wired(tmp_path)
    assert [name for name, port in first.ports.items() if second.ports[name] != port] == ["api"]
    assert load_settings({"home": tmp_path}).api.url == f"http://127.0.0.1:{second.ports['api']}"


def test_a_chosen_api_port_that_is_taken_is_an_error(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InvalidInput, match="Cannot listen"):
        wired(tmp_path, {"api.port": taken.getsockname()[1]})


def test_a_service_that_the_settings_name_is_not_started(tmp_path):
    wiring = wired(tmp_path, {"kafka.servers": "kafka.example.com:9092"})
    assert set(wiring.services) == {"opensearch", "redis", "mlflow"}


def test_variables_carry_every_setting_to_another_process(tmp_path):
    flags = {"home": tmp_path, "funnel.l2": 0, "learning.auto_promote": True, "kafka.password": "a b'é"}
    flags |= {"search.open_attributes": ["a, b", "c"], "greenhouse.stages": {"Phone screen": "contact"}}
    settings = load_settings(flags)
    assert load_settings(environ=variables(settings)).model_dump() == settings.model_dump()


def test_processes_inherit_neither_a_proxy_for_loopback_nor_another_programs_options():
    inherited = {"no_proxy": "example.com", "MLFLOW_REGISTRY_STORE_URI": "theirs", "_JAVA_OPTIONS": "-Xmx1m"}
    found = environment(inherited, {})
    assert found["no_proxy"] == found["NO_PROXY"] == "example.com,127.0.0.1"
    assert not found.keys() & {"MLFLOW_REGISTRY_STORE_URI", "_JAVA_OPTIONS"}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root runs OpenSearch as another user")
def test_under_root_the_error_names_the_closed_folder(tmp_path):
    with pytest.raises(InvalidInput, match=r"pytest-of-root is closed to other users.*`home`"):
        local.up(load_settings({"home": tmp_path / "home"}))


def test_a_home_of_the_release_keeps_its_ports_and_gains_passwords_that_last(tmp_path):
    released = wired(tmp_path).model_dump(include={"ports", "redis_password", "namespace", "services"})
    Home(tmp_path).wiring.write_text(json.dumps(released | {"format": 1}))
    upgraded = wired(tmp_path)
    assert upgraded.model_dump(include=set(released)) == released
    assert wired(tmp_path) == upgraded
    assert load_settings({"home": tmp_path}).kafka.password.get_secret_value() == upgraded.kafka_password


def test_the_homes_password_goes_to_no_other_server_and_the_users_own_login_is_kept(tmp_path):
    wired(tmp_path)
    assert load_settings({"home": tmp_path, "kafka.servers": "kafka.example.com:9092"}).kafka.password is None
    theirs = load_settings(
        {"home": tmp_path, "opensearch.url": "https://talentloop:p%40ss@search.example.com"}
    )
    found = load_settings(environ=wire(theirs)).opensearch
    assert (found.url, found.username, found.password.get_secret_value()) == (
        "https://search.example.com",
        "talentloop",
        "p@ss",
    )
