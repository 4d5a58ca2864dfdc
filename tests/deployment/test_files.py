"""The deployment files say only what this release understands."""

import tomllib
from pathlib import Path

import yaml

from talentloop.infra.local import ROLES
from talentloop.infra.settings import load_settings

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "infra/deploy"
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]


def addresses(variables, home):
    settings = load_settings({"home": home}, variables)
    return settings.kafka.servers, settings.opensearch.url, settings.mlflow.url


def test_compose_runs_every_role_and_publishes_only_on_loopback(tmp_path):
    services = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
    for role in ROLES:
        assert (services[role]["image"], services[role]["command"]) == (
            f"talentloop:{VERSION}",
            ["run", role],
        )
        assert all(addresses(services[role]["environment"], tmp_path))
    assert {port.split(":")[0] for each in services.values() for port in each.get("ports", [])} == {
        "127.0.0.1"
    }


def test_kubernetes_runs_every_role_with_settings_that_exist(tmp_path):
    base = yaml.safe_load((DEPLOY / "kubernetes/kustomization.yaml").read_text())
    shared = dict(line.split("=", 1) for line in base["configMapGenerator"][0]["literals"])
    documents = yaml.safe_load_all((DEPLOY / "kubernetes/roles.yaml").read_text())
    containers = [
        d["spec"]["template"]["spec"]["containers"][0] for d in documents if d["kind"] == "Deployment"
    ]
    assert base["images"][0]["newTag"] == VERSION
    assert [container["args"] for container in containers] == [["run", role] for role in ROLES]
    for container in containers:
        assert all(addresses(shared | {v["name"]: v["value"] for v in container.get("env", [])}, tmp_path))
