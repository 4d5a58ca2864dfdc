"""How each of the four services is configured and run."""

import base64
import http.client
import json
import os
import pwd
import socket
import stat
import subprocess
import sys
import urllib.request
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path

from talentloop.infra.local.downloads import Installation
from talentloop.infra.local.home import Home, write_private
from talentloop.infra.local.processes import Program
from talentloop.infra.local.wiring import LOOPBACK, Wiring
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import InvalidInput, Unavailable

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_JAVA_VARIABLES = {"LC_ALL": "C.UTF-8"}  # Java reads file names in the locale's encoding.
_JAVA_OPTIONS = (
    "-XX:+UseCompactObjectHeaders",
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true",
    "--enable-native-access=ALL-UNNAMED",
    "--sun-misc-unsafe-memory-access=allow",
)
_OPENSEARCH_LOGGING = {
    "appender.console.type": "Console",
    "appender.console.name": "console",
    "appender.console.layout.type": "PatternLayout",
    "appender.console.layout.pattern": "%d{ISO8601} %p %c{1} %m%n",
    "rootLogger.level": "warn",
    "rootLogger.appenderRef.console.ref": "console",
}


def program(name: str, settings: Settings, wiring: Wiring) -> Program:
    """Writes the service's configuration anew; its data is left as it is."""
    folder = Home(settings.home).services / name
    folder.mkdir(mode=0o700, exist_ok=True)
    for inner in ("data", "tmp"):
        (folder / inner).mkdir(exist_ok=True)
    return _PROGRAMS[name](folder, settings, wiring)


def ready(name: str, wiring: Wiring) -> bool:
    port = wiring.ports[name]
    if name == "opensearch":
        return answers(f"http://{LOOPBACK}:{port}/_cluster/health?wait_for_status=yellow&timeout=1s")
    if name == "mlflow":
        return answers(f"http://{LOOPBACK}:{port}/health")
    try:
        socket.create_connection((LOOPBACK, port), timeout=2).close()
    except OSError:
        return False
    return True


def answers(url: str) -> bool:
    try:
        _DIRECT.open(url, timeout=3).close()
    except (OSError, http.client.HTTPException):
        return False
    return True


def opensearch_user() -> pwd.struct_passwd | None:
    """OpenSearch refuses to run as root."""
    return pwd.getpwnam("nobody") if os.geteuid() == 0 else None


def admit_opensearch(home: Home, installation: Installation) -> None:
    """Under root, lets its user pass through the home. A closed folder above is not ours to open."""
    if not (user := opensearch_user()):
        return
    for folder in (home.path, home.services):
        if stat.S_IMODE(folder.stat().st_mode) == 0o700:
            os.chown(folder, -1, user.pw_gid)
            folder.chmod(0o710)
    for setting, folder in (("home", home.services.resolve()), ("cache", installation.path.resolve())):
        for step in filter(Path.exists, (*reversed(folder.parents), folder)):
            found = step.stat()
            bit = stat.S_IXGRP if found.st_gid == user.pw_gid else stat.S_IXOTH
            if found.st_uid != user.pw_uid and not found.st_mode & bit:
                raise InvalidInput(
                    f"{step} is closed to other users, and under root OpenSearch must run as `nobody`. "
                    f"Choose a `{setting}` outside it, open it with `chmod o+x`, or run as an ordinary user."
                )


def _kafka(folder: Path, settings: Settings, wiring: Wiring) -> Program:
    broker, controller = (f"{LOOPBACK}:{wiring.ports[name]}" for name in ("kafka", "kafka_controller"))
    properties = {
        "process.roles": "broker,controller",
        "node.id": 1,
        "controller.listener.names": "CONTROLLER",
        # A static quorum: a dynamic one would write this port into the data.
        "controller.quorum.voters": f"1@{controller}",
        "listeners": f"PLAINTEXT://{broker},CONTROLLER://{controller}",
        "log.dirs": "data",
        "offsets.topic.replication.factor": 1,
        "offsets.topic.num.partitions": 1,
        "transaction.state.log.replication.factor": 1,
        "transaction.state.log.min.isr": 1,
        "transaction.state.log.num.partitions": 1,
        "share.coordinator.state.topic.replication.factor": 1,
        "share.coordinator.state.topic.min.isr": 1,
        "group.initial.rebalance.delay.ms": 0,
        # A home that was stopped for a week must not forget what its agents have processed.
        "offsets.retention.minutes": 10 * 365 * 24 * 60,
        "auto.create.topics.enable": "false",
        "log.cleaner.dedupe.buffer.size": 2**24,
        # With no replica, an acknowledged event is safe only once it is on disk.
        "log.flush.interval.messages": 1,
    }
    return kafka_program(folder, Installation.of(settings), properties)


def kafka_program(folder: Path, installation: Installation, properties: Mapping[str, object]) -> Program:
    """Formats the storage if it is new."""
    _write_lines(folder / "server.properties", properties, "=")
    java: list[str | Path] = [installation.java, *_JAVA_OPTIONS, "-cp", installation.kafka / "*"]
    # The broker mostly waits for the disk: the quick compiler and collector leave the cores to searches.
    java += ["-Xms128m", "-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=tmp"]
    java += ["-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-Dorg.slf4j.simpleLogger.showDateTime=true"]
    java += ["-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ss"]
    if not (folder / "data/meta.properties").exists():
        cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        command = [*java, "kafka.tools.StorageTool", "format", f"--cluster-id={cluster}"]
        done = subprocess.run(
            [*command, "--config=server.properties"],
            cwd=folder,
            env=os.environ | _JAVA_VARIABLES,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise Unavailable(f"Could not format Kafka's storage in {folder}: {done.stdout}{done.stderr}")
    return Program([*java, "kafka.Kafka", "server.properties"], folder, _JAVA_VARIABLES)


def _opensearch(folder: Path, settings: Settings, wiring: Wiring) -> Program:
    """Java is called directly: the launcher starts four other JVMs first, and splits paths at spaces."""
    installation, config = Installation.of(settings), folder / "config"
    config.mkdir(exist_ok=True)
    node = {
        "discovery.type": "single-node",
        "node.name": "local",
        "network.host": LOOPBACK,
        "http.port": wiring.ports["opensearch"],
        "transport.port": wiring.ports["opensearch_transport"],
        "path.data": str(folder / "data"),
        "path.logs": str(folder / "tmp"),
        "action.auto_create_index": False,
        "cluster.routing.allocation.disk.threshold_enabled": False,
        # The parallel collector leaves garbage until the heap is full, which that breaker takes for overload.
        "indices.breaker.total.use_real_memory": False,
    }
    write_private(config / "opensearch.yml", json.dumps(node, indent=2, ensure_ascii=False))
    _write_lines(config / "log4j2.properties", _OPENSEARCH_LOGGING, "=")
    user = opensearch_user()
    if user:
        for path in (folder, *folder.rglob("*")):
            os.chown(path, user.pw_uid, user.pw_gid, follow_symlinks=False)
    heap = settings.local.opensearch_heap_mb
    options = [
        f"-Xms{heap}m",
        f"-Xmx{heap}m",
        f"-XX:MaxDirectMemorySize={heap // 2}m",
        # G1's barriers and background threads cost more than a small heap's rare full collection.
        "-XX:+UseParallelGC" if heap <= 2048 else "-XX:+UseG1GC",
        "-XX:MetaspaceSize=256m",  # Below that, loading classes sets off full collections.
        f"-XX:ErrorFile={folder}/tmp/crash.log",
        "--add-modules=jdk.incubator.vector",
        "-javaagent:agent/opensearch-agent.jar",
        f"-Djava.io.tmpdir={folder}/tmp",
        "-Djava.awt.headless=true",
        "-Djava.locale.providers=SPI,CLDR",
        "-Djna.nosys=true",
        "-Dio.netty.noUnsafe=true",
        "-Dio.netty.noKeySetOptimization=true",
        "-Dio.netty.recycler.maxCapacityPerThread=0",
        "-Dio.netty.allocator.numDirectArenas=0",
        "-Dlog4j.shutdownHookEnabled=false",
        "-Dlog4j2.disable.jmx=true",
        "-Dorg.apache.lucene.store.MMapDirectory.sharedArenaMaxPermits=1",
        f"-Dopensearch.path.home={installation.opensearch}",
        f"-Dopensearch.path.conf={config}",
        "-Dopensearch.distribution.type=tar",
    ]
    main = ["-cp", f"{installation.opensearch}/lib/*", "org.opensearch.bootstrap.OpenSearch"]
    command = [str(installation.java), *_JAVA_OPTIONS, *options, *main]
    return Program(command, installation.opensearch, _JAVA_VARIABLES, user)


def _redis(folder: Path, settings: Settings, wiring: Wiring) -> Program:
    config = {
        "bind": LOOPBACK,
        "port": wiring.ports["redis"],
        "requirepass": wiring.redis_password,
        "dir": "data",
        "appendonly": "yes",
        "save": '""',
        "maxmemory": f"{settings.local.redis_memory_mb}mb",
        "maxmemory-policy": "volatile-ttl",  # Frozen pages have a TTL; outcome counts have none.
        "locale-collate": "C",
    }
    _write_lines(folder / "redis.conf", config, " ")
    return Program(
        [Installation.of(settings).path / "bin/redis-server", "redis.conf"], folder, {"LC_ALL": "C"}
    )


def _mlflow(folder: Path, settings: Settings, wiring: Wiring) -> Program:
    command = [sys.executable, "-P", "-m", "mlflow", "server", "--host", LOOPBACK, "--workers", "1"]
    command += ["--port", str(wiring.ports["mlflow"]), "--uvicorn-opts", "--no-access-log"]
    command += ["--backend-store-uri", "sqlite:///mlflow.db", "--artifacts-destination", "artifacts"]
    # Its job runners would take nine more processes and a gigabyte.
    return Program(command, folder / "data", {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"})


def _write_lines(path: Path, values: Mapping[str, object], separator: str) -> None:
    write_private(path, "".join(f"{key}{separator}{value}\n" for key, value in values.items()))


_PROGRAMS: dict[str, Callable[[Path, Settings, Wiring], Program]] = {
    "kafka": _kafka,
    "opensearch": _opensearch,
    "redis": _redis,
    "mlflow": _mlflow,
}
