import random

import pytest

from talentloop.retrain.encoder.sources import LANGUAGES, glossary
from talentloop.retrain.encoder.variants import Lexicon, feminine


def test_every_glossary_family_has_skills_and_titles_in_four_languages():
    families = glossary()
    assert families
    assert all(family.skills and family.rows for family in families)
    assert all(all(row[language]) for family in families for row in family.rows for language in LANGUAGES)


def test_a_title_is_translated_with_its_role_where_the_language_puts_it():
    lexicon, rng = Lexicon(), random.Random(0)
    parsed = lexicon.parse("Engineer, Supply Chain")
    assert parsed == ["supply chain", "engineer"]
    assert lexicon.translate(parsed, "zh", rng) == "供应链工程师"
    assert lexicon.translate(parsed, "es", rng).startswith("ingeniero ")


def test_a_title_with_an_unknown_word_is_not_translated():
    assert Lexicon().parse("xylophone engineer") == []


@pytest.mark.parametrize(
    ("language", "masculine", "expected"),
    [
        ("de", "technischer leiter", "technische leiterin"),
        ("de", "kaufmann", "kauffrau"),
        ("de", "biologe", "biologin"),
        ("es", "director de ventas", "directora de ventas"),
        ("es", "ingeniero de proceso", "ingeniera de proceso"),
    ],
)
def test_feminine_forms(language, masculine, expected):
    assert feminine(masculine, language) == expected
