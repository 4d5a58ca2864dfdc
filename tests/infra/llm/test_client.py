import json

import pytest

from talentloop.infra.llm.client import Embeddings
from talentloop.infra.settings.text import TextSettings
from talentloop.schemas.errors import Unavailable


@pytest.fixture
def embeddings(http_server):
    def serve(answer):
        url = http_server(lambda request: answer(json.loads(request.body)["input"]))
        return Embeddings(TextSettings(encoder="model", encoder_url=url))

    return serve


def lengths(texts):
    """As Gemini answers: with no `index` where it is 0."""
    rows = [{"embedding": [len(text)]} | ({"index": n} if n else {}) for n, text in enumerate(texts)]
    return 200, {"data": rows[::-1]}


def test_a_row_without_an_index_is_the_first(embeddings):
    assert embeddings(lengths).embed(["a", "bb", "ccc"]) == [[1], [2], [3]]


def test_a_text_that_the_endpoint_fails_on_is_shortened_and_the_others_are_not(embeddings):
    small = embeddings(lambda texts: (500, {}) if max(map(len, texts)) > 600 else lengths(texts))
    assert small.embed(["a" * 500, "b" * 2000]) == [[500], [500]]


def test_no_text_is_shortened_for_an_endpoint_that_fails_on_all(embeddings, monkeypatch):
    monkeypatch.setattr("talentloop.infra.llm.client.FIRST_PAUSE_S", 0)
    sizes = set()
    with pytest.raises(Unavailable, match="500"):
        embeddings(lambda texts: (sizes.add(len(texts[0])) or 500, {})).embed(["b" * 2000])
    assert sizes == {2000, len("engineer")}


def test_an_endpoint_on_this_machine_is_reached_without_the_proxy(embeddings, http_server, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "example.com")
    monkeypatch.setenv("http_proxy", http_server(lambda request: (403, {})))
    assert embeddings(lengths).embed(["a"]) == [[1]]
