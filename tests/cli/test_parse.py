import json

from typer.testing import CliRunner

from talentloop.cli import app

RESUME = "Ines Halvorsen\nTacoma, WA\n\nExperience\nWelder, Corran Steel Inc.\tMar 2016 - Mar 2020"
RESUME += "\n• TIG welding of tanks"


def test_each_file_gives_a_line_and_a_bad_one_stops_nothing(tmp_path):
    (tmp_path / "broken.pdf").write_text("x")
    (tmp_path / "ines.txt").write_text(RESUME, encoding="utf-8")
    result = CliRunner().invoke(app, ["parse", str(tmp_path / "gone.txt"), str(tmp_path), "--json"])
    (line,) = map(json.loads, result.stdout.splitlines())
    person = line["candidate"]
    assert (line["file"], person["id"], person["name"]) == (
        str(tmp_path / "ines.txt"),
        "ines",
        "Ines Halvorsen",
    )
    assert (person["years_experience"], person["experience"][0]["start"]) == (4, "2016-03-01")
    assert {"name": "TIG Welding", "years": 4, "last_used": "2020-03-01"} in line["skill_years"]
    assert result.exit_code == 1
    assert "gone.txt: cannot be read" in result.stderr
    assert "broken.pdf: cannot be read as .pdf" in result.stderr


def test_without_json_the_fields_are_shown_in_words(tmp_path):
    (tmp_path / "ines.txt").write_text(RESUME, encoding="utf-8")
    result = CliRunner().invoke(app, ["parse", str(tmp_path / "ines.txt")])
    assert "Welder, Corran Steel Inc., 2016-03 to 2020-03" in result.stdout
    assert result.exit_code == 0
