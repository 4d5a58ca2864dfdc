"""One Kafka node, which is its own controller. Both listeners want the password."""

import base64
import os
import subprocess
import uuid
from collections.abc import Mapping
from pathlib import Path

from talentloop.infra.local.downloads import Installation
from talentloop.infra.local.home import write_lines
from talentloop.infra.local.processes import Program
from talentloop.infra.local.services.java import JAVA_OPTIONS, JAVA_VARIABLES
from talentloop.infra.local.wiring import LOOPBACK, USER, Wiring, plain_login
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import Unavailable


def program(folder: Path, settings: Settings, wiring: Wiring) -> Program:
    broker, controller = (f"{LOOPBACK}:{wiring.ports[name]}" for name in ("kafka", "kafka_controller"))
    password = wiring.kafka_password
    login = plain_login(username=USER, password=password, **{f"user_{USER}": password})
    properties = {
        "process.roles": "broker,controller",
        "node.id": 1,
        "controller.listener.names": "CONTROLLER",
        # A static quorum: a dynamic one would write this port into the data.
        "controller.quorum.voters": f"1@{controller}",
        "listeners": f"SASL_PLAINTEXT://{broker},CONTROLLER://{controller}",
        "listener.security.protocol.map": "SASL_PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT",
        "inter.broker.listener.name": "SASL_PLAINTEXT",
        "sasl.enabled.mechanisms": "PLAIN",
        "sasl.mechanism.inter.broker.protocol": "PLAIN",
        "sasl.mechanism.controller.protocol": "PLAIN",
        "listener.name.sasl_plaintext.plain.sasl.jaas.config": login,
        "listener.name.controller.plain.sasl.jaas.config": login,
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
    write_lines(folder / "server.properties", properties, "=")
    java: list[str | Path] = [installation.java, *JAVA_OPTIONS, "-cp", installation.kafka / "*"]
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
            env=os.environ | JAVA_VARIABLES,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise Unavailable(f"Could not format Kafka's storage in {folder}: {done.stdout}{done.stderr}")
    return Program([*java, "kafka.Kafka", "server.properties"], folder, JAVA_VARIABLES)
