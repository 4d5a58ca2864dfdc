from datetime import UTC, datetime

import numpy as np
import pytest

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.opensearch import indexes
from talentloop.infra.stores import Stores
from talentloop.infra.stores.state.departures import Departures
from talentloop.retrain.audit.assessments import Assessment, Assessments
from talentloop.retrain.audit.bias import table
from talentloop.retrain.audit.parity import falls
from talentloop.retrain.audit.rates import Demographics
from talentloop.retrain.audit.records import records
from talentloop.schemas.events import EVENT
from talentloop.schemas.search import Query
from talentloop.streams.indexing.lifecycle import Lifecycle


def test_rates_and_ratios_follow_their_definitions():
    groups = {"m": (Demographics("Male", "White"), 100, 48), "f": (Demographics("Female", "Asian"), 200, 60)}
    groups |= {"x": (Demographics("Nonbinary or other", None), 2, 2), "u": (Demographics(None, None), 10, 5)}
    people = {f"{key}{n}": person for key, (person, count, _) in groups.items() for n in range(count)}
    rows = [
        Assessment(f"{key}{n}", 1, score=0.9 if n < chosen else 0.1, shown=n < chosen, advanced=False)
        for key, (_, count, chosen) in groups.items()
        for n in range(count)
    ]

    def by_name(dimension, exclude_small):
        return {row.category: row for row in table(rows, [{}] * 3, people, dimension, exclude_small)}

    sex = by_name("sex", True)
    assert (sex["Male"].selection.rate, sex["Male"].selection.impact_ratio) == (0.48, 1)
    assert (sex["Female"].scoring.rate, sex["Female"].scoring.impact_ratio) == (0.3, 0.625)
    small = sex["Nonbinary or other"]
    assert (small.small, small.selection.rate, small.selection.impact_ratio) == (True, 1, None)
    assert (sex["Unknown"].considered, sex["Unknown"].selection.impact_ratio) == (10, None)
    everyone = by_name("sex", False)  # a category outside the EEO-1 report is never the reference
    assert [everyone[name].selection.impact_ratio for name in ("Male", "Nonbinary or other")] == [1, 2.0833]
    both = by_name("intersection", False)
    assert (both["Asian, Female"].selection.impact_ratio, both["Unknown"].considered) == (0.625, 12)


def test_a_person_counts_once_for_a_job_and_the_deep_sample_stands_for_the_rest(page):
    assessments = Assessments(Departures())
    places = [*range(40), *range(100, 1000, 45)]
    for search in ("s1", "s2"):
        assessments.add(page(search, [f"p{n}" for n in places], shown=20, positions=places, ranked=1000))
    rows = assessments.finished([])
    assert sum(row.weight for row in rows) == pytest.approx(1000)
    assert sum(row.weight for row in rows if row.shown) == 20


def test_a_fall_is_found_only_where_a_group_is_pushed_down(log, labelled):
    data = labelled(*log(60))
    random = np.random.default_rng(0)
    female = random.random(len(data.rows.score)) < 0.5
    races = random.choice(["White", "Asian", "Hispanic or Latino"], len(female))
    people = {
        key: Demographics("Female" if she else "Male", race)
        for key, she, race in zip(data.rows.candidate, female, races, strict=True)
    }
    old = data.rows.score
    assert falls(data, old, old, people) == []
    assert falls(data, old, old + random.normal(0, 0.002, len(old)), people) == []
    worse = falls(data, old, old - 0.05 * female, people)
    assert "Female" in {fall.category for fall in worse}
    assert all("Female" in fall.category for fall in worse)
    assert falls(data, old - 0.05 * female, old, people) == []


async def test_the_command_reports_on_the_log_and_shows_any_record(
    settings, store, page, act, tmp_path, talentloop
):
    ids = [f"c{n}" for n in range(50)]
    senior = Query.model_validate({"job_id": "j", "filters": {"min_years": 10}})
    acts = [
        act("shortlist", "c10", search="s", actor="r1", key="ats"),
        act("hire", "c10", job="j", minute=9, actor="r2"),
        act("shortlist", "c11", job="j"),
        act("shortlist", "c11", job="j", minute=2, undo=True),
    ]
    await store([page("s", ids[10:], shown=20, query=senior, actor="someone else", key="ats")], acts)
    async with opensearch.connect(settings) as client:
        stores = Stores(client, settings)
        upsert = {"type": "candidate.upserted", "id": "e", "at": datetime.now(UTC)}
        events = [
            (EVENT.validate_python(upsert | {"candidate": {"id": key, "years_experience": n}}), None)
            for n, key in enumerate(ids)
        ]
        await stores.profiles.apply(events)
        await Lifecycle(client, settings).build()
        await indexes.refresh(client, settings)
        (record,) = await records(stores, search_id="s")
        (theirs,) = await records(stores, candidate_id="c11")

    assert (record.query.filters.min_years, record.model, len(record.rows)) == (10, "0", 40)
    assert (record.actor, record.key) == ("someone else", "ats")
    hired = record.rows[0]
    assert (hired.rank, hired.outcome, hired.features) == (1, "hire", {"years": 0})
    assert [(action["actor"], action["key"]) for action in hired.actions] == [("r1", "ats"), ("r2", None)]
    assert [(row.outcome, len(row.actions)) for row in theirs.rows] == [(None, 2)]

    # Men hold 15 of the 20 places shown, and are half of those eligible.
    men = {*ids[10:25], *ids[45:]}
    file = tmp_path / "people.csv"
    file.write_text("candidate_id,sex\n" + "".join(f"{key},{'M' if key in men else 'F'}\n" for key in ids))
    women, men, _ = talentloop(settings.home, "audit", file, "--json")["sex"]
    assert (men["selection"]["rate"], women["selection"]["rate"]) == (0.75, 0.25)
    assert women["scoring"]["impact_ratio"] == pytest.approx(1 / 3, abs=1e-3)
    assert (men["advancement"]["count"], women["advancement"]["count"]) == (1, 0)
    assert (women["eligible_share"], women["top_10_share"], women["top_25_share"]) == (0.5, 0, 0.4)
    assert "25.0%  0.33" in talentloop(settings.home, "audit", file)
