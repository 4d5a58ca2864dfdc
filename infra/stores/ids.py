"""Each tenant's ids are its own. In what tenants share, an id is *qualified*: it names its tenant too.

An event's id never begins with a space, so ` acme/c1` cannot be one of the tenant `default`, whose ids are
qualified as they stand.
"""

from hashlib import blake2b

from talentloop.infra.opensearch.client import dumps
from talentloop.schemas.scope import DEFAULT_TENANT, Scope

EVERY_TENANT = Scope("*")
"""The agents' scope, in which ids come and go qualified, so that one request serves many tenants."""
_DOCUMENT_ID_BYTES = 512


def qualified(tenant: str, name: str) -> str:
    # An id in a URL may begin with a space, and must not reach another tenant by it.
    return name if tenant == DEFAULT_TENANT and name[:1] != " " else f" {tenant}/{name}"


def split(key: str) -> tuple[str, str]:
    """The tenant and the plain id."""
    if key[:1] != " ":
        return DEFAULT_TENANT, key
    tenant, _, name = key[1:].partition("/")
    return tenant, name


def document_id(key: str) -> str:
    """The qualified id itself, unless it is too long for OpenSearch."""
    if len(key) <= _DOCUMENT_ID_BYTES // 4 or len(key.encode()) <= _DOCUMENT_ID_BYTES:
        return key
    return f" {split(key)[0]}/#{digest(key)}"


def digest(*parts: object) -> str:
    return blake2b(dumps(parts), digest_size=15).hexdigest()
