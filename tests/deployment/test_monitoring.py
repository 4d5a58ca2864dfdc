"""The alert rules and the dashboard ask only for what the roles report, and Prometheus reads them."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from prometheus_client.metrics import MetricWrapperBase

from talentloop.infra.process import metrics

FOLDER = Path(__file__).parents[2] / "infra/deploy/monitoring"
RULES = [
    rule
    for group in yaml.safe_load((FOLDER / "alerts.yaml").read_text())["groups"]
    for rule in group["rules"]
]
PANELS = json.loads((FOLDER / "dashboard.json").read_text())["panels"]
CHARTED = [target["expr"] for panel in PANELS for target in panel["targets"]]
SUFFIXES = {"counter": ["_total"], "gauge": [""], "histogram": ["_bucket", "_count", "_sum"]}
CASES = Path(__file__).with_name("alerts.yaml")


@pytest.fixture
def promtool():
    if not shutil.which("promtool"):
        pytest.skip("Prometheus's promtool is not on the path")

    def run(*arguments):
        done = subprocess.run(["promtool", *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    return run


@pytest.mark.parametrize("expression", [*CHARTED, *(rule["expr"] for rule in RULES)])
def test_an_expression_names_only_metrics_and_labels_that_are_reported(expression):
    reported = {
        family.name + suffix: set(metric._labelnames)
        for metric in vars(metrics).values()
        if isinstance(metric, MetricWrapperBase)
        for family in metric.describe()
        for suffix in SUFFIXES[family.type]
    }
    named = set(re.findall(r"talentloop_\w+", expression))
    assert named
    assert named <= reported.keys()
    grouped = re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", expression)))
    labels = {*grouped, *re.findall(r"[{,] ?(\w+)[=!]", expression)}
    assert labels <= {"namespace", "le"}.union(*(reported[name] for name in named))


def test_every_alert_fires_on_its_fault_and_none_on_a_deployment_at_work(promtool):
    assert [rule["alert"] for rule in RULES if rule["alert"] not in CASES.read_text()] == []
    promtool("check", "rules", FOLDER / "alerts.yaml")
    promtool("test", "rules", CASES)


def test_prometheus_reads_every_chart(promtool, tmp_path):
    rules = [
        {"record": f"chart_{number}", "expr": expression.replace("$__rate_interval", "5m")}
        for number, expression in enumerate(CHARTED)
    ]
    (tmp_path / "charts.yaml").write_text(json.dumps({"groups": [{"name": "charts", "rules": rules}]}))
    promtool("check", "rules", tmp_path / "charts.yaml")
