"""Each adapter against a server that demands TLS and a password."""

import asyncio
import base64
import os
import socket
import ssl
import time
from contextlib import contextmanager

import pytest
import trustme
from aiohttp import ClientSession, web

from talentloop.infra.client import Client
from talentloop.infra.kafka import admin as kafka
from talentloop.infra.kafka.publisher import Publisher
from talentloop.infra.local import processes
from talentloop.infra.local.downloads import install
from talentloop.infra.local.home import Home
from talentloop.infra.local.services.kafka import kafka_program
from talentloop.infra.mlflow.registry import Registry
from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.redis import client as redis
from talentloop.infra.settings import load_settings
from talentloop.schemas.errors import Unavailable

USER, PASSWORD = "talentloop", "s3cret:with@signs"


@pytest.fixture(scope="module")
def pki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pki")
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    trustme.CA().cert_pem.write_to_path(folder / "other.pem")
    return folder


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


@contextmanager
def serving(folder, program, port):
    home = Home(folder)
    home.create()
    server = processes.start(home, "server", program, os.environ)
    try:
        while True:
            assert server.poll() is None, home.log("server").read_text()
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield
    finally:
        processes.end(home, ["server"], grace=0)
        server.wait()


def configured(settings, section, **changes):
    current = getattr(settings, section)
    return settings.model_copy(update={section: type(current)(**dict(current) | changes)})


@pytest.fixture(scope="module")
def broker(pki, tmp_path_factory):
    from cryptography.hazmat.primitives import serialization as pem

    folder = tmp_path_factory.mktemp("kafka")
    (folder / "tmp").mkdir()
    # Kafka reads keys only as PKCS #8.
    both = (pki / "server.pem").read_bytes()
    key = pem.load_pem_private_key(both, None)
    (folder / "server.pem").write_bytes(
        key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
        + both[both.index(b"-----BEGIN CERTIFICATE") :]
    )
    port, inner, controller = free_ports(3)
    properties = {
        "process.roles": "broker,controller",
        "node.id": 1,
        "controller.listener.names": "CONTROLLER",
        "controller.quorum.voters": f"1@127.0.0.1:{controller}",
        "listeners": f"SASL_SSL://127.0.0.1:{port},PLAINTEXT://127.0.0.1:{inner},"
        f"CONTROLLER://127.0.0.1:{controller}",
        "listener.security.protocol.map": "SASL_SSL:SASL_SSL,PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT",
        "log.dirs": "data",
        "offsets.topic.replication.factor": 1,
        "offsets.topic.num.partitions": 1,
        "group.initial.rebalance.delay.ms": 0,
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": "server.pem",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": "org.apache.kafka.common.security.plain."
        f'PlainLoginModule required user_{USER}="{PASSWORD}";',
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": "org.apache.kafka.common.security.scram."
        "ScramLoginModule required;",
    }
    with serving(folder, kafka_program(folder, install(load_settings()), properties), port):
        with kafka.admin(load_settings({"home": folder, "kafka.servers": f"127.0.0.1:{inner}"})) as admin:
            from kafka.admin import ScramMechanism, UserScramCredentialUpsertion

            admin.alter_user_scram_credentials(
                [UserScramCredentialUpsertion(USER, ScramMechanism.SCRAM_SHA_512, PASSWORD)]
            )
        yield {
            "servers": f"127.0.0.1:{port}",
            "security_protocol": "SASL_SSL",
            "username": USER,
            "password": PASSWORD,
            "ca_file": pki / "ca.pem",
        }


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-512"])
async def test_both_kafka_clients_work_over_tls_with_sasl(settings, broker, mechanism):
    secure = configured(settings, "kafka", **broker, sasl_mechanism=mechanism)
    kafka.ensure_topics(secure)
    with Client(secure) as client:
        client.send({"type": "candidate.upserted", "candidate": {"id": "c1"}})
    async with Publisher(secure) as publisher:
        await publisher.publish([(secure.topics.candidates, "c2", b"{}")])
    assert kafka.lag(secure)[secure.topics.candidates] == 2


@pytest.mark.parametrize("wrong", ["password", "ca_file"])
async def test_kafka_is_refused_with_a_wrong_password_or_authority(settings, broker, pki, wrong):
    kafka.ensure_topics(configured(settings, "kafka", **broker))
    mistake = {"password": "wrong", "ca_file": pki / "other.pem"}[wrong]
    mistaken = configured(settings, "kafka", **broker | {wrong: mistake})
    async with Publisher(mistaken) as publisher:
        attempts = (
            publisher.publish([(settings.topics.jobs, "j1", b"{}")]),
            asyncio.to_thread(kafka.lag, mistaken),
        )
        outcomes = await asyncio.gather(*attempts, return_exceptions=True)
    assert [type(outcome) for outcome in outcomes] == [Unavailable, Unavailable]


async def test_redis_works_over_tls_only_with_its_password_and_authority(settings, pki, tmp_path):
    [port] = free_ports(1)
    command = [install(settings).path / "bin/redis-server", "--bind", "127.0.0.1", "--port", "0"]
    command += ["--tls-port", str(port), "--tls-auth-clients", "no", "--requirepass", "right"]
    command += ["--tls-cert-file", pki / "server.pem", "--tls-key-file", pki / "server.pem"]

    async def ping(password, authority):
        url = f"rediss://:{password}@127.0.0.1:{port}?ssl_ca_certs={pki / authority}"
        async with redis.connect(configured(settings, "redis", url=url), timeout=5) as client:
            with redis.reaching():
                return await client.ping()

    with serving(tmp_path, processes.Program(command, tmp_path, {"LC_ALL": "C"}), port):
        assert await ping("right", "ca.pem")
        for mistake in (("wrong", "ca.pem"), ("right", "other.pem")):
            with pytest.raises(Unavailable):
                await ping(*mistake)


@pytest.fixture
async def guarded(pki):
    """Puts TLS and a password in front of a service: the local builds have neither of their own."""
    accepted = {f"Basic {base64.b64encode(f'{USER}:{PASSWORD}'.encode()).decode()}", f"Bearer {PASSWORD}"}
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(pki / "server.pem")
    runners = []

    async def guard(upstream):
        async def forward(request):
            if request.headers.get("Authorization") not in accepted:
                return web.Response(status=401)
            sent = {"data": await request.read() or None, "headers": {"content-type": request.content_type}}
            async with (
                ClientSession() as http,
                http.request(request.method, upstream + request.raw_path, **sent) as got,
            ):
                return web.Response(status=got.status, body=await got.read(), content_type=got.content_type)

        runners.append(runner := web.ServerRunner(web.Server(forward)))
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=context).start()
        url = f"https://127.0.0.1:{runner.addresses[0][1]}"
        return {"url": url, "username": USER, "password": PASSWORD, "ca_file": pki / "ca.pem"}

    yield guard
    for runner in runners:
        await runner.cleanup()


async def test_opensearch_works_over_tls_only_with_its_password_and_authority(settings, guarded):
    access = await guarded(settings.opensearch.url)

    async def version(**changes):
        async with opensearch.connect(configured(settings, "opensearch", **access | changes)) as client:
            return (await client.info())["version"]["distribution"]

    assert await version() == "opensearch"
    for mistake in ({"password": "wrong"}, {"ca_file": None}):
        with pytest.raises(Unavailable):
            await version(**mistake)


async def test_mlflow_works_over_tls_only_with_its_password_and_authority(settings, guarded):
    access = await guarded(settings.mlflow.url)

    async def champion(**changes):
        async with Registry(configured(settings, "mlflow", **access | changes)) as registry:
            return (await registry.state()).champion

    assert await champion() == await champion(username=None) == "0"
    for mistake in ({"password": "wrong"}, {"ca_file": None}):
        with pytest.raises(Unavailable):
            await champion(**mistake)
