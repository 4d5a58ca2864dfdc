"""Filters and the search box, on a real OpenSearch."""

from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opensearchpy import OpenSearch

from talentloop.infra.opensearch.mapping import ANALYSIS
from talentloop.schemas import limits
from talentloop.schemas.candidate import Candidate
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.filters import Filters
from talentloop.serving.language.asking import preferences
from talentloop.serving.language.profile import read
from talentloop.serving.profiles.index_document import documents, mapping
from talentloop.serving.search.retrieve.clauses import hard, lexical
from talentloop.serving.text.load import load_encoder

TODAY = date(2027, 1, 1)
POOL = {
    "nothing": {},
    "cpp": {"skills": ["c++"]},
    "csharp": {"summary": "Ten years of C#."},
    "c": {"summary": "Wrote firmware in C."},
    "aspnet": {"skills": ["ASP.NET"]},
    "revenue": {"summary": "Grew net revenue with C-level buyers, and managed to make it last."},
    "js": {"title": "JavaScript Developer", "summary": "JavaScript, and some zebrafish care."},
    "java": {"title": "Java Developer", "summary": "SQL and Java, Spring, MongoDB.", "years_experience": 3},
    "scattered": {
        "title": "Developer",
        "summary": "Java. No Spring or Mongo DB.",
        "skills": ["Zebrafish", "Care"],
    },
    "engineer": {
        "title": "Engineer, Data Platform",
        "experience": [{"company": "Acme, Inc.", "start": "2017"}],
    },
    "manager": {
        "title": "Engineering Manager",
        "summary": "IT budgets at Acme.",
        "experience": [{"start": "2018", "end": "2022"}, {"start": "2020", "end": "2022"}],
    },
    "de": {
        "title": "Softwareentwicklerin",
        "location": {"city": "München"},
        "languages": ["Deutsch (C2)", "en"],
    },
    "es": {
        "title": "Ingeniera de datos",
        "location": {"city": "Sevilla", "country": "España", "remote": True},
    },
    "zh": {"title": "高级软件工程师", "location": {"city": "Garching bei München", "country": "DEU"}},
    "salzburg": {"location": {"city": "Salzburg", "country": "AT"}, "work_authorization": ["EU"]},
    "nyc": {
        "location": {"city": "New York, NY"},
        "work_authorization": ["USA"],
        "clearances": ["Active TS/SCI"],
    },
    "maine": {"location": {"city": "Portland", "region": "Maine", "country": "US"}, "clearances": ["SECRET"]},
    "village": {"location": {"city": "Kleinkleckersdörfle"}, "available_from": "2027-03"},
    "tagged": {"attributes": {"Source": "Referral", "grade": 5, "shifts": ["day", "night"], "union": True}},
    "scored": {"attributes": {"grade": "70.5", "met": "2026-03-04T10:00:00", "tags": ["Agency"]}},
    "cold": {"attributes": {"grade": -3, "met": "2024-01-01", "essay": "\ufdfa" * 1000}},
    "foreman": {
        "name": "Odile Marchetti",
        "title": "Senior Site Foreman",
        "summary": "Ran the tower crane on a large building site. Health & safety.",
        "experience": [{"title": "Senior Site Foreman"}, {"title": "Bricklayer"}],
        "education": [{"school": "Rice University", "degree": "BS", "field": "Civil", "level": "bachelor"}],
        "certificates": ["PMP"],
        "last_active": "2026-11-05T08:00:00Z",
    },
    "student": {
        "education": [{"level": "master", "finished": False}, {"level": "associate"}],
        "certificates": [{"name": "PMP", "status": "pending"}],
        "last_active": "2025-01-01T00:00:00Z",
    },
}


@pytest.fixture(scope="module")
def find(namespace, tmp_path_factory):
    with namespace(tmp_path_factory.mktemp("home")) as ours:
        client, index = OpenSearch(ours.opensearch.url_with_credentials), f"{ours.namespace}-matching"
        encoder, now = load_encoder(ours), datetime(2027, 1, 1, tzinfo=UTC)
        mappings = {"dynamic": "strict", "properties": mapping(encoder.dim) | {"vector": {"type": "byte"}}}
        client.indices.create(index=index, body={"settings": {"analysis": ANALYSIS}, "mappings": mappings})
        people = [Candidate(id=name, **fields) for name, fields in POOL.items()]
        for document in documents(encoder, [(one, 1, read(one, TODAY)) for one in people], now):
            client.index(index=index, id=document["id"], body=document)
        client.indices.refresh(index=index)

        def search(text=None, today=TODAY, description=None, **filters):
            scoring = lexical(text, preferences(text, description=description))
            clauses = [{"match_all": {}}, *hard(text, [Filters(**filters)], today)]
            body = {"query": {"bool": {"filter": clauses, "should": scoring or []}}, "size": 100}
            return [hit["_id"] for hit in client.search(index=index, body=body)["hits"]["hits"]]

        yield search
        client.close()


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"skills": ["C++"]}, "cpp"),
        ({"skills": ["c#"]}, "csharp"),
        ({"skills": ["C"]}, "c"),
        ({"skills": ["asp.net"]}, "aspnet"),
        ({"skills": [".NET"]}, "aspnet"),
        ({"skills": ["Java"]}, "java scattered"),
        ({"skills": ["sql", "JAVA"]}, "java"),
        ({"skills": ["JS"]}, "js"),
        ({"skills": ["Zebrafish Care"]}, "js"),
        ({"skills": ["???"]}, ""),
        ({"title": "engineer"}, "engineer"),
        ({"title": "data engineer"}, "engineer"),
        ({"title": "java"}, "java"),
        ({"title": "Entwickler"}, "de"),
        ({"title": "ingeniero"}, "es"),
        ({"title": "工程师"}, "zh"),
        ({"min_years": 4, "max_years": 4}, "manager"),
        ({"min_years": 10}, "engineer"),
        ({"max_years": 3}, "java"),
        ({"min_years": 0}, "java manager engineer"),
        *[({"location": {"city": city}}, "de") for city in ("Munich", "muenchen", "MÜNCHEN", "慕尼黑")],
        ({"location": {"city": "NYC", "country": "United States"}}, "nyc"),
        ({"location": {"city": "Portland"}}, "maine"),
        ({"location": {"city": "Portland", "region": "OR"}}, ""),
        ({"location": {"region": "ME"}}, "maine"),
        ({"location": {"city": "kleinkleckersdoerfle"}}, "village"),
        ({"location": {"country": "Germany"}}, "de zh"),
        ({"location": {"city": "Munich", "country": "DE", "radius_km": 30}}, "de zh"),
        ({"location": {"city": "Munich", "country": "DE", "radius_km": 150}}, "de zh salzburg"),
        ({"location": {"lat": 40.7, "lon": -74, "radius_km": 10}}, "nyc"),
        ({"location": {"lat": 90, "lon": 180, "radius_km": 1e-300}}, ""),
        ({"location": {"country": "?"}}, ""),
        ({"location": {"city": "Seville", "region": "Andalucía"}}, "es"),
        ({"location": {"city": "Portland", "region": "Dorset"}}, ""),
        ({"location": {"remote": True}}, "es"),
        ({"location": {"city": "Munich", "remote": True}}, "de es"),
        ({"work_authorization": "de"}, "salzburg"),
        ({"work_authorization": "US"}, "nyc"),
        ({"work_authorization": ["US", "DE"]}, ""),
        ({"clearance": "secret"}, "nyc maine"),
        ({"clearance": "Top-Secret"}, "nyc"),
        ({"clearance": "TS/SCI with polygraph"}, ""),
        ({"languages": ["German", "inglés"]}, "de"),
        ({"available_by": "2027-03-01"}, "village"),
        ({"available_by": "2027-02-28"}, ""),
        (
            {"attributes": {"source": "referral", "grade": 5.0, "union": True, "shifts": ["night", "late"]}},
            "tagged",
        ),
        ({"attributes": {"grade": "referral"}}, ""),
        ({"attributes": {"grade": {"gte": 5}}}, "tagged scored"),
        ({"attributes": {"grade": {"gte": -4, "lte": 70}}}, "tagged cold"),
        ({"attributes": {"grade": {"lte": 5, "not": 5}}}, "cold"),
        ({"attributes": {"met": {"gte": "2025-01-01", "lte": "2026-03-04"}}}, "scored"),
        ({"attributes": {"tags": {"not": ["agency"]}}, "candidate_ids": ["scored", "c"]}, "c"),
        ({"attributes": {"essay": "\ufdfa" * 1000}}, "cold"),
        ({"certificates": ["PMP"]}, "foreman"),
        ({"min_degree": "associate"}, "foreman student"),
        ({"min_degree": "bachelor"}, "foreman"),
        ({"min_degree": "master"}, ""),
        ({"seniority": ["senior", "lead"]}, "foreman zh"),
        ({"active_since": "2026-11-05"}, "foreman"),
        ({"locations": [{"country": "AT"}, {"city": "NYC"}]}, "salzburg nyc"),
        ({"candidate_ids": ["c", "js"], "exclude_ids": ["js"]}, "c"),
        ({"candidate_ids": []}, ""),
    ],
    ids=str,
)
def test_a_filter_passes_exactly_those_who_meet_it(find, filters, expected):
    assert sorted(find(**filters)) == sorted(expected.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"JAVA DEVELOPER" AND "SPRING" AND "MONGO DB"', "java"),
        ("+C", "c"),
        ("+.NET", "aspnet"),
        ("C++ OR C#", "cpp csharp"),
        ("+developer -java", "js"),
        ("developer NOT (sql OR javascript)", "scattered"),
        ("+IT", "manager"),
        ("+manager", "manager"),
        ('company:"acme inc"', "engineer"),
        ("title:engineer*", "engineer manager"),
        ("devel*", "js java scattered"),
        ('"java dev*"', "java"),
        ("Softwareentwickl*", "de"),
        ("skill:mongo", "java"),
        ('"软件工程"', "zh"),
        ("+师", "zh"),
        ('"senior foreman"~1', "foreman"),
        ('"senior foreman"', ""),
        ("building NEAR/3 crane", "foreman"),
        ("building NEAR/2 crane", ""),
        ('(welder or "tower crane") NEAR/3 build*', "foreman"),
        ("title:(foreman NEAR/1 senior)", "foreman"),
        ("past_title:bricklayer", "foreman"),
        ("title:bricklayer", ""),
        ("school:rice degree:civil", "foreman"),
        ("degree:associates", "foreman student"),
        ("place:Germany OR place:Maine OR place:Salzburg", "de zh maine salzburg"),
        ('"health and safety"', "foreman"),
        ('"project management professional"', "foreman"),
        ('"information technology budgets"', "manager"),
        ("tag:agency", "scored"),
        ('"Marchetti Odile"', "foreman"),
        ('"Odile Marchetti" AND crane', ""),
    ],
)
def test_the_search_box_requires_and_bans(find, text, expected):
    assert sorted(find(text)) == sorted(expected.split())


@pytest.mark.parametrize(
    ("text", "best"),
    [("C++", "cpp"), ("C#", "csharp"), ("C", "c"), (".NET", "aspnet"), ("java developers", "java"),
     ("Entwickler", "de"), ("ingenieros", "es"), ("软件工程师", "zh"), ("it", "manager")],
)  # fmt: skip
def test_plain_words_rank_and_exclude_nobody(find, text, best):
    found = find(text)
    assert (found[0], len(found)) == (best, len(POOL))


def test_an_ongoing_job_keeps_growing_without_a_new_write(find):
    assert find(min_years=12) == []
    assert find(min_years=12, today=date(2029, 1, 1)) == ["engineer"]
    assert "engineer" not in find(max_years=11, today=date(2029, 1, 1))


def test_a_radius_around_an_unknown_town_is_a_clear_error(find):
    with pytest.raises(InvalidInput, match=r"Kleinkleckersdörfle.*`lat` and `lon`"):
        find(location={"city": "Kleinkleckersdörfle", "radius_km": 20})


def test_the_largest_query_allowed_fits_opensearch(find):
    text = " OR ".join(["java", *(f"word{n}*" for n in range(limits.SEARCH_BOX_TERMS - 1))])
    description = " ".join(f"term{n}" for n in range(2000))
    assert find(text, description=description, skills=["SQL"] * limits.FILTER_ITEMS) == ["java"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from([*'()"-+*  \\/', " OR ", " NOT ", "title:", "skill:", "ja", ".NET", "师"])).map(
        "".join
    )
)
def test_opensearch_takes_whatever_is_typed(find, text):
    assert set(find(text[:20])) <= set(POOL)
