"""How to reach Kafka: address, TLS and credentials, for both of our clients. Part of the base install."""

import logging
import ssl
from typing import Any

from talentloop.infra.process.proxies import is_loopback
from talentloop.infra.settings import Settings, required
from talentloop.infra.settings.services import KafkaSettings
from talentloop.schemas.errors import InvalidInput, Unavailable

TIMEOUT_MS = 10_000
METADATA_MS = 10_000
"""How soon a reader learns of a partition that was added."""


def connection(settings: Settings) -> dict[str, Any]:
    """Arguments for any aiokafka client."""
    config = _shared(settings.kafka)
    if config.get("sasl_mechanism") == "OAUTHBEARER":
        from talentloop.infra.kafka.tokens import for_aiokafka

        config["sasl_oauth_token_provider"] = for_aiokafka(settings.kafka)
    return config


def client_config(settings: Settings) -> dict[str, Any]:
    """Arguments for any kafka-python client."""
    config = _shared(settings.kafka) | {"bootstrap_timeout_ms": TIMEOUT_MS, "reconnect_backoff_max_ms": 1000}
    if config.get("sasl_mechanism") == "OAUTHBEARER":
        from talentloop.infra.kafka.tokens import tokens

        config["sasl_oauth_token_provider"] = tokens(settings.kafka)
    return config


def plain_options(kafka: KafkaSettings) -> dict[str, Any]:
    """The arguments that are plain data, and that kafka-python and aiokafka share. They hold the password."""
    options: dict[str, Any] = {"security_protocol": kafka.security_protocol}
    if kafka.security_protocol.startswith("SASL"):
        options["sasl_mechanism"] = kafka.sasl_mechanism
        options["sasl_plain_username"] = kafka.username
        options["sasl_plain_password"] = kafka.password and kafka.password.get_secret_value()
    return options


def unavailable(settings: Settings, error: BaseException) -> Unavailable:
    return Unavailable(
        f"Kafka at {settings.kafka.servers} failed with {type(error).__name__}. "
        "Check that it is up, and the `kafka` settings: a wrong password or certificate times out too."
    )


def _shared(kafka: KafkaSettings) -> dict[str, Any]:
    servers = [part.strip() for part in required(kafka.servers, "kafka.servers").split(",")]
    config = plain_options(kafka) | {"bootstrap_servers": servers, "client_id": "talentloop"}
    if kafka.security_protocol.endswith("SSL"):
        config["ssl_context"] = _tls(kafka)
    elif all(is_loopback(server.rpartition(":")[0]) for server in servers):
        for name in ("kafka.net.sasl.plain", "aiokafka.conn"):
            logging.getLogger(name).addFilter(_not_about_a_clear_password)
    return config


def _not_about_a_clear_password(record: logging.LogRecord) -> bool:
    """Both clients warn of it at every connection, although on loopback it crosses no network."""
    return "in the clear" not in str(record.msg)


def _tls(kafka: KafkaSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=kafka.ca_file)
        if kafka.cert_file:
            # Given no password at all, OpenSSL would ask on the terminal.
            password = kafka.key_password.get_secret_value() if kafka.key_password else ""
            context.load_cert_chain(kafka.cert_file, kafka.key_file, password)
    except OSError as error:
        raise InvalidInput(
            f"Cannot load Kafka's certificates: {error}. `kafka.ca_file`, `cert_file` and `key_file` name "
            "PEM files, and an encrypted key needs `kafka.key_password`."
        ) from None
    return context
