"""Dates and degree levels, which are looked up and not learned."""

import pytest

from talentloop.serving.profiles.resume.degrees import level_of
from talentloop.serving.profiles.resume.periods import periods_in


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("Jan 2019 – Present", "2019-01", None),
        ("03/2011 to 04/2014", "2011-03", "2014-04"),
        ("2019-03-2021-05", "2019-03", "2021-05"),
        ("2015-2018", "2015-01", "2018-01"),
        ("2015–18", "2015-01", "2018-01"),
        ("2010-12", "2010-01", "2012-01"),
        ("Nov – Feb 2020", "2019-11", "2020-02"),
        ("03-09/2019", "2019-03", "2019-09"),
        ("Sept. '08 - 06/11", "2008-09", "2011-06"),
        ("June 3, 2019 to 25/12/2020", "2019-06", "2020-12"),
        ("01.04.2016 bis heute", "2016-04", None),
        ("seit März 2021", "2021-03", None),
        ("enero de 2019 - la actualidad", "2019-01", None),
        ("2015年7月-2018年6月", "2015-07", "2018-06"),
        ("2019.03至今", "2019-03", None),
        ("2021 –", "2021-01", None),
        ("Summer 2022", "2022-07", "2022-07"),
    ],
)
def test_a_period_is_read_in_each_usual_style(text, start, end):
    (period,) = periods_in(text)
    assert (f"{period.start:%Y-%m}", period.end and f"{period.end:%Y-%m}") == (start, end)


@pytest.mark.parametrize(
    ("level", "degrees"),
    [
        ("secondary", "High School Diploma; GED; A-Levels; Abitur; Realschulabschluss; Bachillerato; 高中"),
        (
            "vocational",
            "NVQ Level 3; Ausbildung zur Köchin; Industriemeister; Técnico Superior en Cocina; 中专",
        ),
        ("associate", "A.A.S.; Associate's Degree; HND; 大专"),
        ("bachelor", "B.S.; BSc (Hons); B.Tech; Dipl.-Ing. (FH); Grado en Derecho; Licenciatura; 工学学士"),
        ("master", "MBA; M.Ed.; Master’s; Diplom-Kauffrau; Maestría; 硕士研究生"),
        ("doctorate", "Ph.D.; Juris Doctor; Dr. rer. nat.; Doctorado; 博士研究生"),
        (None, "Studium; Exchange semester; Accounting"),
    ],
)
def test_a_degree_has_its_level_in_each_language(level, degrees):
    assert {degree: level_of(degree) for degree in degrees.split("; ")} == dict.fromkeys(
        degrees.split("; "), level
    )
