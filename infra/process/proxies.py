"""A proxy named in the environment cannot reach this machine's loopback, and must not see what goes there."""

import os
from collections.abc import Mapping
from ipaddress import ip_address
from urllib.parse import urlsplit


def bypass_for_loopback(url: str | None) -> None:
    """Call before making a client for the URL. Every HTTP library reads these variables."""
    host = urlsplit(url or "").hostname or ""
    if is_loopback(host):
        os.environ.update(without_proxy(os.environ, host))


def without_proxy(environ: Mapping[str, str], host: str) -> dict[str, str]:
    """The variables that add the host to those which are reached directly."""
    direct = environ.get("no_proxy") or environ.get("NO_PROXY") or ""
    if direct != "*" and host not in direct.split(","):
        direct = f"{direct},{host}".lstrip(",")
    return {"no_proxy": direct, "NO_PROXY": direct}


def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return f".{host}".rstrip(".").endswith(".localhost")
    return address.is_loopback or address.is_unspecified
