"""A watchlist gives what OpenSearch and the one judgement give."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opensearchpy import OpenSearch

from talentloop.infra.opensearch.mapping import ANALYSIS, findable
from talentloop.retrain.simulation.pool import openings, people
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.saved_search import NewSavedSearch, SavedSearch
from talentloop.schemas.scope import Scope
from talentloop.serving.alerts.saving import saved_search
from talentloop.serving.alerts.watchlist import Watchlist
from talentloop.serving.language.profile import read
from talentloop.serving.profiles.cards import Cards
from talentloop.serving.profiles.index_document import documents, mapping
from talentloop.serving.search.query.interpret import Sources, interpret
from talentloop.serving.search.rank import judge
from talentloop.serving.search.retrieve import clauses
from talentloop.serving.text.load import load_encoder

NOW = datetime.now(UTC)
SCOPE = Scope(groups=frozenset(["sales"]))
OWN = [
    {
        "title": "Java Developer",
        "summary": "Built red data pipelines in Java. No Docker.",
        "visible_to": ["sales"],
    },
    {
        "title": "Data Engineer",
        "summary": "Pipelines of big red data",
        "certificates": ["CPA"],
        "skills": ["Docker"],
    },
    {
        "title": "高级软件工程师",
        "summary": "zebrafish care",
        "attributes": {"tags": ["a"], "score": 70, "on": "2024-05-01"},
    },
    {"title": "Assistant Java Developer"},
    {"title": "Java Developer", "do_not_contact": True},
    {"title": "Java Developer", "visible_to": ["board"]},
    {"education": [{"school": "Rice University", "level": "master"}], "available_from": "2027-03-01"},
    {
        "location": {"city": "Garching bei München"},
        "last_active": "2024-03-25T18:00:00Z",
        "languages": ["de"],
    },
    {
        "experience": [
            {"title": "Cook", "company": "Acme Inc", "start": "2017"},
            {"title": "Porter", "end": "2016"},
        ]
    },
]
TERMS = [
    *(
        "java",
        "docker",
        "zebrafish",
        '"data pipelines"',
        '"red pipelines"~1',
        '"pipelines red"~3',
        "pipe*",
        "师",
    ),
    *('"big re*"', "title:developer", "company:acme", "school:rice", "certificate:cpa", "tag:a", "软件"),
    *(
        "(red NEAR/1 pipelines)",
        "(pipelines NEAR data)",
        '("big red" NEAR/2 pipe*)',
        "((big OR built) NEAR/0 red)",
    ),
]
FILTERS = [
    *({}, {}, {"min_years": 5}, {"max_years": 4}, {"min_degree": "bachelor"}, {"certificates": ["CPA"]}),
    *(
        {"location": {"city": "Munich", "radius_km": 30}},
        {"location": {"country": "US"}},
        {"location": {"remote": True}},
    ),
    *({"active_since": "2024-03-25"}, {"available_by": "2027-03-01"}, {"languages": ["German"]}),
    *(
        {"seniority": ["senior"]},
        {"exclude_ids": ["0", "1"]},
        {"candidate_ids": ["1", "2"]},
        {"title": "developer"},
    ),
    *({"attributes": {"score": wanted}} for wanted in (70, {"gte": 70}, {"lte": 69.5}, {"not": 70})),
    {"attributes": {"on": {"gte": "2024-01-01"}}},
]


class Pool:
    def __init__(self, ours):
        self.encoder = load_encoder(ours)
        sent = [Candidate(id=str(n), **fields) for n, fields in enumerate(OWN)]
        sent += [Candidate(**one.candidate) for one in people(200, kinds=5)]
        self.parsed = [read(one, NOW.date()) for one in sent]
        self.documents = documents(
            self.encoder, list(zip(sent, range(1, 999), self.parsed, strict=False)), NOW
        )
        self.client, self.index = (
            OpenSearch(ours.opensearch.url_with_credentials),
            f"{ours.namespace}-watched",
        )
        mappings = {"properties": mapping(self.encoder.dim) | {"vector": {"type": "byte"}}}
        self.client.indices.create(
            index=self.index, body={"settings": {"analysis": ANALYSIS}, "mappings": mappings}
        )
        lines = [line for row, one in enumerate(self.documents) for line in ({"index": {"_id": row}}, one)]
        assert not self.client.bulk(index=self.index, body=lines, refresh=True)["errors"]

    def saved(self, **search):
        new = NewSavedSearch(name="Mine", search=search)
        intent = interpret(Sources(new.search.query()), self.encoder)
        saved = saved_search(new, intent, SCOPE, NOW, ["tags"])
        return SavedSearch.model_validate_json(
            saved.model_dump_json(by_alias=True, exclude_none=True)
        ), intent

    def watched(self, *searches):
        watchlist = Watchlist("default", self.encoder, NOW.date())
        watchlist.add(searches)
        met = watchlist.meeting(self.documents)
        return [{row for watch, row in met if watch.id == saved.id} for saved in searches]

    def searched(self, intent):
        hard = [*clauses.hard(intent.query.text, intent.filters, NOW.date()), *findable(SCOPE, NOW.date())]
        body = {"query": {"bool": {"filter": hard}}, "size": 999, "_source": False}
        passing = {int(hit["_id"]) for hit in self.client.search(index=self.index, body=body)["hits"]["hits"]}
        cards = Cards.unpack([one["card"] for one in self.documents], self.encoder.dim)
        phrases = judge.phrase_columns(intent, self.parsed)
        tiers = judge.columns(intent, cards, phrases, NOW.timestamp() // 86_400)["tier"]
        return {row for row in passing if tiers[row] == 0}


@pytest.fixture(scope="module")
def pool(namespace, tmp_path_factory):
    with namespace(tmp_path_factory.mktemp("home")) as ours:
        made = Pool(ours)
        yield made
        made.client.close()


BOXES = st.recursive(
    st.sampled_from(TERMS),
    lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from(["AND", "OR", "AND NOT"]), inner),
    max_leaves=4,
)


def test_each_term_and_filter_alone_passes_whom_opensearch_passes(pool):
    asked = [{"text": f"{term} AND NOT nobodyhasthis"} for term in TERMS] + [
        {"filters": f} for f in FILTERS if f
    ]
    saved, intents = zip(*(pool.saved(**one) for one in asked), strict=True)
    for one, intent, watched in zip(asked, intents, pool.watched(*saved), strict=True):
        assert watched == pool.searched(intent), one


@settings(max_examples=60)
@given(BOXES, st.sampled_from(FILTERS))
def test_so_does_any_combination(pool, box, filters):
    saved, intent = pool.saved(text=f"{box} AND NOT nobodyhasthis", filters=filters)
    assert pool.watched(saved) == [pool.searched(intent)]


def test_a_sentence_is_met_by_those_who_qualify(pool):
    texts = [f"{one.job['title']} with {one.skills[0]}" for one in openings(40, kinds=5)]
    texts += ["programmer without Docker", "cook with 5+ years, not from banking", "engineer near Munich"]
    texts += ["Java programmer", "assistant Java programmer"]
    saved, intents = zip(*(pool.saved(text=text) for text in texts), strict=True)
    watched = pool.watched(*saved)
    assert watched == list(map(pool.searched, intents))
    assert sum(map(len, watched)) > 20


def test_words_that_name_no_requirement_must_all_be_there(pool):
    assert pool.watched(pool.saved(text="the zebrafish")[0]) == [{2}]
