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
