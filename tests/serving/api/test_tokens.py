import time
from types import SimpleNamespace

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from talentloop.infra.settings import load_settings
from talentloop.infra.settings.api import TokenSettings
from talentloop.schemas.errors import InvalidInput, Unauthorized, Unavailable
from talentloop.serving.api import tokens as module
from talentloop.serving.api.tokens import Tokens

SIGNERS = {name: ec.generate_private_key(ec.SECP256R1()) for name in ("old", "new")}
CLAIMS = {"iss": "ats", "aud": "talentloop", "sub": "u1", "tenant": "acme", "role": "search"}


def token(signer="old", kid=None, **claims):
    given = {name: value for name, value in (CLAIMS | {"exp": time.time() + 60} | claims).items() if value}
    return jwt.encode(given, SIGNERS[signer], "ES256", {"kid": kid or signer})


@pytest.fixture
def ats(http_server):
    def publish(_):
        state.fetches += 1
        keys = [
            jwt.algorithms.ECAlgorithm.to_jwk(SIGNERS[name].public_key(), as_dict=True) | {"kid": name}
            for name in state.published
        ]
        return 200 if keys else 503, {"keys": keys}

    settings = TokenSettings(jwks_url=http_server(publish), issuer="ats")
    state = SimpleNamespace(published=["old"], fetches=0, settings=settings)
    return state


async def test_a_token_carries_tenant_role_groups_and_name(ats):
    key = await Tokens(ats.settings).check(token(groups=["executive"], name="Kim Roe"))
    assert (key.tenant, key.role, key.groups, key.name) == ("acme", "search", ["executive"], "Kim Roe")


async def test_claims_may_stand_under_a_prefix(ats):
    tokens = Tokens(ats.settings.model_copy(update={"claim_prefix": "x/"}))
    key = await tokens.check(token(role="admin", **{"x/tenant": "globex", "x/role": "ingest"}))
    assert (key.tenant, key.role, key.name) == ("globex", "ingest", "u1")


@pytest.mark.parametrize(
    ("refused", "reason"),
    [
        (token(exp=1), "expired"),
        (token(exp=None), "exp"),
        (token(exp=2**40, aud="another"), "Audience"),
        (token(exp=2**40, iss="another"), "issuer"),
        (token(exp=2**40, tenant=None), "tenant"),
        (token(exp=2**40, role="owner"), "role"),
        (token("new", kid="old", exp=2**40), "Signature"),
        (token("new", exp=2**40), "kid"),
        (jwt.encode(CLAIMS | {"exp": 2**40}, None, "none", {"kid": "old"}), "alg"),
        (jwt.encode(CLAIMS | {"exp": 2**40}, "s" * 32, "HS256", {"kid": "old"}), "alg"),
        ("a.b.c", "refused"),
    ],
    ids=lambda value: value[:12],
)
async def test_a_token_that_proves_too_little_is_refused_with_the_reason(ats, refused, reason):
    with pytest.raises(Unauthorized, match=reason):
        await Tokens(ats.settings).check(refused)


async def test_a_new_signing_key_is_fetched_and_a_withdrawn_one_ends(ats, monkeypatch):
    monkeypatch.setattr(module, "PAUSE_SECONDS", 0)
    tokens = Tokens(ats.settings)
    await tokens.check(token())
    ats.published = ["new"]
    assert (await tokens.check(token("new"))).tenant == "acme"
    with pytest.raises(Unauthorized):
        await tokens.check(token())


async def test_unknown_keys_do_not_flood_the_ats(ats):
    tokens = Tokens(ats.settings)
    for number in range(5):
        with pytest.raises(Unauthorized):
            await tokens.check(token(kid=str(number)))
    assert ats.fetches == 1


async def test_known_keys_serve_on_while_the_ats_is_away(ats, monkeypatch):
    monkeypatch.setattr(module, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(module, "KEPT_SECONDS", 0)
    tokens = Tokens(ats.settings)
    await tokens.check(token())
    ats.published = []
    assert (await tokens.check(token())).tenant == "acme"
    with pytest.raises(Unavailable, match="jwks_url"):
        await Tokens(ats.settings).check(token())


def test_signing_keys_are_never_fetched_in_the_clear(tmp_path):
    with pytest.raises(InvalidInput, match="https"):
        load_settings({"home": tmp_path, "tokens.jwks_url": "http://ats.example", "tokens.issuer": "ats"}, {})
