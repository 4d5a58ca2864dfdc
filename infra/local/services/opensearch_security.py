"""OpenSearch's security plugin: one user for HTTP, and a certificate for the port that other nodes would use."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from talentloop.infra.local.home import write_private
from talentloop.infra.local.wiring import USER

_HASH = "OPENSEARCH_PASSWORD_HASH"
_BASIC = {
    "http_enabled": True,
    "order": 0,
    "http_authenticator": {"type": "basic", "challenge": True},
    "authentication_backend": {"type": "intern"},
}
# The plugin copies these into an index once. It looks the hash up at every start, so the data holds none, and
# opens with the password of whichever home it is restored into.
_FILES: dict[str, tuple[str, dict[str, Any]]] = {
    "config": ("config", {"config": {"dynamic": {"authc": {"basic": _BASIC}}}}),
    "internal_users": ("internalusers", {USER: {"hash": f"${{env.{_HASH}}}"}}),
    "roles_mapping": ("rolesmapping", {"all_access": {"users": [USER]}}),
    "roles": ("roles", {}),
    "action_groups": ("actiongroups", {}),
    "tenants": ("tenants", {}),
    "nodes_dn": ("nodesdn", {}),
    "allowlist": ("allowlist", {"config": {"enabled": False}}),
}


def secure(config: Path, password: str) -> tuple[dict[str, object], dict[str, str]]:
    """Writes the plugin's files, and returns the node's settings and variables for it."""
    import bcrypt

    folder = config / "opensearch-security"
    folder.mkdir(mode=0o700, exist_ok=True)
    for name, (kind, entries) in _FILES.items():
        write_private(
            folder / f"{name}.yml", json.dumps({"_meta": {"type": kind, "config_version": 2}} | entries)
        )
    _write_certificate(config / "node.pem", config / "node.key")
    settings = {
        "allow_default_init_securityindex": True,
        "ssl.transport.pemcert_filepath": "node.pem",
        "ssl.transport.pemkey_filepath": "node.key",
        "ssl.transport.pemtrustedcas_filepath": "node.pem",
    }
    # The password has 192 random bits, so a slow hash would add nothing.
    hashed = bcrypt.hashpw(password.encode(), bcrypt.gensalt(4)).decode()
    return {f"plugins.security.{key}": value for key, value in settings.items()}, {_HASH: hashed}


def _write_certificate(certificate_file: Path, key_file: Path) -> None:
    """Self-signed, and the only one that the node trusts."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "local")])
    now = datetime.now(UTC)
    certificate = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), now - timedelta(1), now + timedelta(3650)
    ).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    write_private(certificate_file, certificate.public_bytes(pem).decode())
    plain = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    write_private(key_file, plain.decode())
