import pytest

from talentloop.serving.language.gazetteer import villages
from talentloop.serving.language.places import implied, locate


@pytest.mark.parametrize(
    ("place", "near"),
    [
        (("Stowe", "Vermont", None), (44, -73)),
        (("Marfa, TX", None, None), (30, -104)),
        (("Mendocino, CA", None, None), (39, -124)),
        (("London, CA", None, None), (43, -81)),
        (("Hallstatt", None, "Austria"), (48, 14)),
        (("Paris", "ID", "US"), (42, -111)),
    ],
)
def test_a_village_is_placed_by_its_region_or_country(place, near):
    assert tuple(map(round, locate(*place))) == near


@pytest.mark.parametrize(
    "place", [("Marfa", None, None), ("Marfa", "VT", "US"), ("Marfa", None, "Narnia"), ("Elmo", None, "ZZ")]
)
def test_a_village_is_not_guessed(place):
    assert locate(*place) is None


def test_a_name_that_several_villages_of_a_country_share_keeps_only_the_country():
    assert len(villages("US").named("waldo")) > 1
    assert implied("Waldo", None, "US")[2:] == (None, "US", None)


@pytest.mark.parametrize(("country", "name"), [("AD", "soldeu"), ("ZW", "lalapanzi")])
def test_the_first_and_the_last_country_of_the_file_are_read(country, name):
    assert [found.country for found in villages(country).named(name)] == [country]
