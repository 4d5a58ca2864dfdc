"""What docs/search.md promises, through the whole engine."""

import json
import re
from pathlib import Path

from talentloop.serving.search.present.notes import box_reading

PAGE = (Path(__file__).parents[3] / "docs/search.md").read_text(encoding="utf-8")
POOL = json.loads(re.search(r"```json\n(.*?)```", PAGE, re.DOTALL)[1])


async def test_the_examples_pass_the_people_that_the_page_names(desk):
    examples = re.findall(r"^\| `([^`]+)` \|[^|]+\| ((?:(?:ana|ben|cho) )+)\|$", PAGE, re.MULTILINE)
    assert len(examples) == 18
    await desk.add(*POOL)
    for text, passing in examples:
        assert sorted(await desk.ids(text)) == passing.split(), text


def test_the_page_shows_a_reading_as_it_is_given():
    text, shown = re.search(r"`([^`]+)` is answered with:\s+```json\n(.*?)```", PAGE, re.DOTALL).groups()
    assert box_reading(text).model_dump() == json.loads(shown)["box"]


async def test_a_misspelling_finds_people_and_a_required_word_is_taken_as_typed(desk):
    await desk.add(
        *POOL,
        {"id": "dee", "title": "Engineer", "summary": "Engine tests."},
        {"id": "eli", "summary": "Ran the observatory, and a strike fund."},
    )
    response = await desk.search("enginee")
    assert (response.query.preferences.title, response.results[0].candidate_id) == ("engineer", "dee")
    assert (await desk.search("pyhton")).query.preferences.skills == ["Python"]
    assert (await desk.ids("obzervatory"))[0] == "eli"
    assert (await desk.search("stripe")).query.preferences.keywords == []
    assert await desk.ids("+enginee") == []


async def test_edited_preferences_may_use_any_alias(desk):
    await desk.add(*POOL)
    best = (await desk.search(preferences={"skills": ["mongo"]})).results[0]
    assert (best.candidate_id, [(one.wanted, one.met) for one in best.criteria]) == (
        "ana",
        [("MongoDB", True)],
    )


async def test_a_search_without_a_role_puts_those_with_the_word_first(desk):
    await desk.add(
        {"id": "alike", "title": "Cloud Platform Engineer", "summary": "Containers and clusters."},
        {"id": "has", "title": "Analyst", "summary": "Runs reports on Kubernetes."},
    )
    assert await desk.ids("kubernetes") == ["has", "alike"]
