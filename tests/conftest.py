"""The real services, started once and shared through one namespace for each test."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import uuid
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
import redis
from hypothesis import settings as hypothesis_settings
from kafka import KafkaAdminClient

from talentloop.infra import local
from talentloop.infra.kafka.connection import client_config
from talentloop.infra.local.downloads import install
from talentloop.infra.local.home import write_private
from talentloop.infra.local.wiring import SERVICES
from talentloop.infra.process.openmp import load_openmp
from talentloop.infra.settings import PREFIX, keys, load_settings, variable
from talentloop.schemas.errors import Unavailable

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

# A developer's own deployment must never be reached from a test.
for name in [name for name in os.environ if name.startswith(PREFIX) and name != f"{PREFIX}CACHE"]:
    del os.environ[name]
# The tests start many processes. Python would compile our source anew in each, and Java's slow compiler takes
# as long as the rest of OpenSearch's start.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ[variable("local.opensearch_java_options")] = "-XX:TieredStopAtLevel=1"


def pytest_configure():
    """Before any test module imports LightGBM."""
    try:
        load_openmp(load_settings())
    except Unavailable:
        install(load_settings())
        load_openmp(load_settings())


@contextmanager
def _temporary_home():
    """Not under `tmp_path`, which is closed to the user that runs OpenSearch under root."""
    parent = Path(tempfile.mkdtemp(prefix="talentloop-"))
    parent.chmod(0o711)
    settings = load_settings({"home": parent / "my café"})
    try:
        yield settings
    finally:
        local.down(settings)
        shutil.rmtree(parent)


def _access(services):
    """The services' addresses and any credentials, as dotted settings."""
    given = local.variables(services)
    return {
        key: given[variable(key)]
        for key in keys()
        if key.split(".")[0] in SERVICES and variable(key) in given
    }


@contextmanager
def _namespace(services, home):
    """The settings are also in the home's file, so `talentloop --home HOME` reaches the same namespace."""
    home.mkdir(exist_ok=True)
    chosen = _access(services) | {"namespace": f"test_{uuid.uuid4().hex[:12]}", "kafka.partitions": 2}
    write_private(
        home / "talentloop.toml", "".join(f"{key} = {json.dumps(value)}\n" for key, value in chosen.items())
    )
    settings = load_settings({"home": home})
    try:
        yield settings
    finally:
        local.down(settings)
        _wipe(settings)


def _wipe(settings):
    admin = KafkaAdminClient(**client_config(settings))
    if topics := [topic for topic in admin.list_topics() if topic.startswith(settings.namespace)]:
        admin.delete_topics(topics)
    admin.close()
    httpx.delete(
        f"{settings.opensearch.url_with_credentials}/{settings.namespace}*", timeout=60
    ).raise_for_status()
    with redis.Redis.from_url(settings.redis.url.get_secret_value()) as client:
        if found := list(client.scan_iter(f"{settings.namespace}*", count=10_000)):
            client.unlink(*found)


@pytest.fixture(scope="session")
def temporary_home():
    """`with temporary_home() as settings`: an empty home, stopped and removed afterwards."""
    return _temporary_home


@pytest.fixture(scope="session")
def services():
    """Kafka, OpenSearch, Redis and MLflow. TEST_SERVICES_HOME names a running home to use instead."""
    if home := os.environ.get("TEST_SERVICES_HOME"):
        yield load_settings({"home": home})
    else:
        with _temporary_home() as settings:
            yield local.up(settings, roles=())


@pytest.fixture(scope="session")
def access(services):
    """The dotted settings that reach the services, credentials included."""
    return _access(services)


@pytest.fixture(scope="session")
def namespace(services):
    """`with namespace(home) as settings`: what `settings` gives, for a fixture of a wider scope."""
    return lambda home: _namespace(services, home)


@pytest.fixture
def settings(namespace, tmp_path):
    """The services, with a fresh namespace and home. `local.up(settings)` starts only the roles."""
    with namespace(tmp_path / "home") as settings:
        yield settings


@pytest.fixture(scope="session")
def deployment(namespace, tmp_path_factory):
    """Every role, running in a namespace that the whole session shares."""
    with namespace(tmp_path_factory.mktemp("deployment")) as settings:
        yield local.up(settings)


@pytest.fixture(scope="session")
def talentloop():
    """Runs the command on a home, and returns what it printed: parsed, with `--json`."""

    def run(home, *arguments):
        command = [sys.executable, "-m", "talentloop", "--home", home, *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout

    return run


@pytest.fixture
def http_server():
    """`http_server(answer)` gives a URL, at which `answer(request)` returns a status and JSON."""
    with ExitStack() as stack:

        def serve(answer):
            class Handler(BaseHTTPRequestHandler):
                def do_GET(self):
                    self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                    status, body = answer(self)
                    self.send_response(status)
                    self.send_header("Content-Type", "application/json")
                    self.end_headers()
                    self.wfile.write(json.dumps(body).encode())

                do_POST = do_GET

            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            threading.Thread(target=server.serve_forever, args=(0.01,)).start()
            stack.callback(server.shutdown)
            return f"http://127.0.0.1:{server.server_port}"

        yield serve


@pytest.fixture(scope="session")
def shared_data():
    """Public data sets, which are kept beside the checkout and never in it."""
    folder = Path(__file__).resolve().parents[2] / "shared/data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return folder
