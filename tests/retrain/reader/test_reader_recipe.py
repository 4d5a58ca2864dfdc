import json
from collections import defaultdict

import pytest

from talentloop.retrain.reader import material
from talentloop.retrain.reader.resumes import Writer
from talentloop.serving.profiles.resume.tagger import Tagger, shipped


@pytest.fixture(scope="module")
def lists():
    """A word or two of each kind, which is all that the generator needs."""
    return {
        language: defaultdict(lambda: ["Alba"], dict.fromkeys(KEYS, ("Alba", "Bruno")))
        for language in material.LOCALES
    }


KEYS = ("prose", "skill", "real_duty", "summary", "word", "street", "zip", "phone", "region", "country")


def test_generated_resumes_are_seeded_and_keep_no_markup(lists):
    one, again = Writer(lists, 1), Writer(lists, 1)
    for resume in (one() for _ in range(300)):
        assert resume == again()
        assert not set("<{}") & set(resume.text)
        assert all(resume.text[start:end].strip() for _, start, end in resume.fields)


def test_only_resumes_with_an_even_id_are_trained_on(tmp_path):
    rows = [{"id": f"1{at}", "summary": f"Summary\nSentence {at}."} for at in range(4)]
    (tmp_path / "all.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert [text for _, text in material.real_parts(tmp_path / "all.jsonl")] == ["Sentence 0.", "Sentence 2."]


@pytest.mark.long
def test_the_recipe_writes_a_tagger_that_has_learned(shared_data, tmp_path):
    pytest.importorskip("torch")
    from talentloop.retrain.reader import recipe

    recipe.train(material.gathered(shared_data / "taxonomies", None), tmp_path, 4_000)
    text = "Ines Halvorsen\n\nExperience\nFleet Manager\tMay 2021 - Present\nCorran Logistics Ltd\n• Runs the depot"
    assert [tag[:3] for tag in Tagger(tmp_path)(text).tags] == [tag[:3] for tag in shipped()(text).tags]
