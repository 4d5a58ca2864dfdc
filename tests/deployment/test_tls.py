"""Each adapter against a server that is set up as other people's are: with TLS, credentials and few rights."""

import asyncio
import base64
import hashlib
import os
import re
import socket
import ssl
import time
from contextlib import ExitStack, contextmanager
from functools import partial

import jwt
import pytest
import trustme
from aiohttp import ClientSession, web
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from kafka.admin import (
    ACL,
    ACLOperation,
    ACLPermissionType,
    ACLResourcePatternType,
    ResourcePattern,
    ResourceType,
)
from redis import Redis

from talentloop.infra import local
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
from tests.waiting import eventually

USER, PASSWORD = "talentloop", "s3cret:with@signs"


@pytest.fixture(scope="module")
def pki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pki")
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    client = authority.issue_cert("client", common_name=USER)
    client.cert_chain_pems[0].write_to_path(folder / "client.pem")
    client.private_key_pem.write_to_path(folder / "client.key")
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
    return settings.model_copy(
        update={section: type(current)(**current.model_dump(exclude_unset=True) | changes)}
    )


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
    port, mutual, inner, controller = free_ports(4)
    properties = {
        "process.roles": "broker,controller",
        "node.id": 1,
        "controller.listener.names": "CONTROLLER",
        "controller.quorum.voters": f"1@127.0.0.1:{controller}",
        "listeners": f"SASL_SSL://127.0.0.1:{port},PLAINTEXT://127.0.0.1:{inner},"
        f"SSL://127.0.0.1:{mutual},CONTROLLER://127.0.0.1:{controller}",
        "listener.security.protocol.map": "SASL_SSL:SASL_SSL,SSL:SSL,PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT",
        "log.dirs": "data",
        "offsets.topic.replication.factor": 1,
        "offsets.topic.num.partitions": 1,
        "group.initial.rebalance.delay.ms": 0,
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": "server.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": pki / "ca.pem",
        "listener.name.ssl.ssl.client.auth": "required",
        "ssl.principal.mapping.rules": "RULE:.*CN=([^,]*).*/$1/,DEFAULT",
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": f"User:ANONYMOUS;User:{USER}",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512,OAUTHBEARER",
        # With no handler named, the broker takes unsigned tokens.
        "listener.name.sasl_ssl.oauthbearer.sasl.jaas.config": "org.apache.kafka.common.security.oauthbearer."
        'OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";',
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
        (pki / "mutual").write_text(f"127.0.0.1:{mutual}")
        yield {
            "servers": f"127.0.0.1:{port}",
            "security_protocol": "SASL_SSL",
            "username": USER,
            "password": PASSWORD,
            "ca_file": pki / "ca.pem",
        }


def token(subject):
    return jwt.encode({"sub": subject, "iat": int(time.time()), "exp": int(time.time()) + 900}, None, "none")


@pytest.mark.parametrize("way", ["PLAIN", "SCRAM-SHA-512", "OAUTHBEARER", "certificate"])
async def test_both_kafka_clients_work_over_tls_with_each_kind_of_credential(settings, broker, pki, way):
    (pki / "token").write_text(token(USER) + "\n")
    credential = {
        "OAUTHBEARER": {"sasl_mechanism": way, "token_file": pki / "token"},
        "certificate": {
            "servers": (pki / "mutual").read_text(),
            "security_protocol": "SSL",
            "cert_file": pki / "client.pem",
            "key_file": pki / "client.key",
        },
    }.get(way, {"sasl_mechanism": way})
    secure = configured(settings, "kafka", **broker | credential)
    kafka.ensure_topics(secure)
    with Client(secure) as client:
        client.send({"type": "candidate.upserted", "candidate": {"id": "c1"}})
    async with Publisher(secure) as publisher:
        await publisher.publish([(secure.topics.candidates, "c2", b"{}")])
    assert kafka.lag(secure)[secure.topics.candidates] == 2


@pytest.fixture
def limited(settings, broker, http_server):
    """Signs in by OAuth, with only the rights that docs/kafka.md lists as needed, on topics that others made."""
    theirs = configured(configured(settings, "kafka", **broker, partitions=1), "retention", kafka_days=90)
    kafka.ensure_topics(theirs)

    def allow(kind, operation):
        pattern = ResourcePattern(kind, f"{settings.namespace}.", ACLResourcePatternType.PREFIXED)
        with kafka.admin(theirs) as admin:
            admin.create_acls([ACL("User:limited", "*", operation, ACLPermissionType.ALLOW, pattern)])

    def grant(request):
        assert request.headers["Authorization"] == f"Basic {base64.b64encode(b'app:secret').decode()}"
        assert request.body == b"grant_type=client_credentials"
        return 200, {"access_token": token("limited"), "expires_in": 900}

    allow(ResourceType.TOPIC, ACLOperation.READ)
    allow(ResourceType.TOPIC, ACLOperation.WRITE)
    allow(ResourceType.GROUP, ACLOperation.READ)
    oauth = {
        "sasl_mechanism": "OAUTHBEARER",
        "token_url": http_server(grant),
        "username": "app",
        "password": "secret",
    }
    return configured(settings, "kafka", **broker | oauth), partial(allow, ResourceType.TOPIC)


@pytest.mark.long
def test_the_roles_work_by_oauth_with_no_right_but_to_read_and_write(limited):
    with Client(local.up(limited[0], roles=["streams", "search"]), timeout=60) as client:
        client.send({"type": "candidate.upserted", "candidate": {"id": "c1", "title": "Cooper"}})
        client.wait()
        eventually(lambda: [result.candidate_id for result in client.search("cooper").results] == ["c1"])


def test_what_kafka_does_not_let_us_read_or_set_is_reported_until_the_right_is_granted(limited):
    settings, allow = limited

    def reported():
        kafka.ensure_topics(settings)
        kafka.enforce_retention(settings)
        return re.findall(
            r"Grant DescribeConfigs|AlterConfigs|--partitions 2", " ".join(kafka.shortcomings(settings))
        )

    eventually(lambda: reported() == ["--partitions 2", "Grant DescribeConfigs"])
    assert kafka.longest_retention(settings) is None
    allow(ACLOperation.DESCRIBE_CONFIGS)
    eventually(lambda: reported() == ["--partitions 2", "AlterConfigs"])
    assert kafka.longest_retention(settings).days == 91
    allow(ACLOperation.ALTER_CONFIGS)
    allow(ACLOperation.ALTER)
    eventually(lambda: reported() == [])
    assert kafka.longest_retention(settings).days == 29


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
def redis_cluster(settings, tmp_path):
    """The URL of one of two shards."""
    ports = free_ports(4)
    with ExitStack() as stack:
        for port, bus in (ports[:2], ports[2:]):
            command = [
                install(settings).path / "bin/redis-server",
                "--bind",
                "127.0.0.1",
                "--port",
                str(port),
            ]
            command += [
                "--cluster-enabled",
                "yes",
                "--cluster-port",
                str(bus),
                "--cluster-node-timeout",
                "500",
            ]
            folder = tmp_path / str(port)
            stack.enter_context(serving(folder, processes.Program(command, folder, {"LC_ALL": "C"}), port))
        first, second = nodes = [stack.enter_context(Redis("127.0.0.1", port)) for port in ports[::2]]
        first.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 8191)
        second.execute_command("CLUSTER", "ADDSLOTSRANGE", 8192, 16383)
        first.execute_command("CLUSTER", "MEET", "127.0.0.1", *ports[2:])
        eventually(
            lambda: all(node.execute_command("CLUSTER INFO")["cluster_state"] == "ok" for node in nodes)
        )
        yield f"redis://127.0.0.1:{ports[0]}"


@pytest.mark.long
def test_searches_lose_nothing_on_a_redis_cluster(settings, redis_cluster):
    with Client(
        local.up(configured(settings, "redis", url=redis_cluster, cluster=True), roles=["streams", "search"])
    ) as client:
        client.send({"type": "job.upserted", "job": {"id": "j", "title": "Cooper"}})
        for name in "abcdefgh":
            client.send({"type": "candidate.upserted", "candidate": {"id": name, "title": "Cooper"}})
            action = "reject" if name == "a" else "contact"
            client.send({"type": "feedback", "action": action, "candidate_id": name, "job_id": "j"})
        client.wait()
        eventually(lambda: (found := client.search(job_id="j")).total == 7 and not found.degraded)
        second = client.search(cursor=client.search(job_id="j", size=4).cursor, size=4)
        assert (len(second.results), second.degraded) == (3, [])
    assert "Redis" not in Home(settings.home).log("streams").read_text()


async def test_a_redis_cluster_that_is_away_or_not_declared_is_named(settings, redis_cluster):
    async def write(**changes):
        async with redis.connect(configured(settings, "redis", **changes)) as client:
            with redis.reaching():
                return [await client.set(key, 1) for key in "abcdefgh"]

    with pytest.raises(Unavailable, match=r"Set `redis\.cluster`"):
        await write(url=redis_cluster)
    with socket.socket() as closed, pytest.raises(Unavailable, match="Check that it is up"):  # noqa: PT012
        closed.bind(("127.0.0.1", 0))
        await write(url=f"redis://127.0.0.1:{closed.getsockname()[1]}", cluster=True)


@pytest.fixture
async def guarded(pki):
    """Puts TLS and a password in front of a service: the local ones have no TLS."""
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
    access = await guarded(settings.opensearch.url_with_credentials)

    async def version(**changes):
        async with opensearch.connect(configured(settings, "opensearch", **access | changes)) as client:
            return (await client.info())["version"]["distribution"]

    assert await version() == "opensearch"
    for mistake in ({"password": "wrong"}, {"ca_file": None}):
        with pytest.raises(Unavailable):
            await version(**mistake)


async def test_mlflow_works_over_tls_only_with_its_password_and_authority(settings, guarded):
    access = await guarded(settings.mlflow.url_with_credentials)

    async def champion(**changes):
        async with Registry(configured(settings, "mlflow", **access | changes)) as registry:
            return (await registry.state()).champion

    assert await champion() == await champion(username=None) == "0"
    for mistake in ({"password": "wrong"}, {"ca_file": None}):
        with pytest.raises(Unavailable):
            await champion(**mistake)


async def test_a_request_to_amazons_opensearch_is_signed_as_it_is_sent(settings, http_server, monkeypatch):
    keys = {"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "secret", "AWS_EC2_METADATA_DISABLED": "true"}
    for name, value in keys.items():
        monkeypatch.setenv(name, value)

    def verify(request):
        signed, signature = re.search(
            r"SignedHeaders=(.*), Signature=(.*)", request.headers["Authorization"]
        ).groups()
        headers = {name: request.headers[name] for name in signed.split(";")}
        assert headers["x-amz-content-sha256"] == hashlib.sha256(request.body).hexdigest()
        again = AWSRequest(request.command, url + request.path, headers, request.body)
        again.context["timestamp"] = headers["x-amz-date"]
        signer = SigV4Auth(Credentials("id", "secret"), "es", "eu-west-1")
        expected = signer.signature(signer.string_to_sign(again, signer.canonical_request(again)), again)
        return (
            (200, {"errors": False, "items": [{"index": {"status": 201}}]})
            if signature == expected
            else (403, {})
        )

    url = http_server(verify)
    async with opensearch.connect(
        configured(settings, "opensearch", url=url, aws_region="eu-west-1")
    ) as client:
        assert await opensearch.bulk(client, "people", [({"index": {}}, {"name": "Zoë"})]) == [
            {"status": 201}
        ]
