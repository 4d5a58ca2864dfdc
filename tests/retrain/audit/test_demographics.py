import pytest

from talentloop.retrain.audit.demographics import read_demographics
from talentloop.retrain.audit.rates import Demographics
from talentloop.schemas.errors import InvalidInput

EXPECTED = {
    "c1": Demographics("Female", "Black or African American"),
    "c2": Demographics("Male", "Hispanic or Latino"),
    "c3": Demographics(None, "Two or more races"),
    "c4": Demographics(None, None),
}


def read(tmp_path, text):
    (tmp_path / "people.csv").write_text(text, newline="")
    return read_demographics(tmp_path / "people.csv")


@pytest.mark.parametrize(
    "text",
    [
        "candidate_id,sex,race_ethnicity\nc1,Female,Black or African American\nc2,Male,Hispanic or Latino\n"
        "c3,,Two or more races\nc4,,\n",
        "\ufeffEEO export\r\n\r\nCandidate ID;Gender;Race/Ethnicity\r\nc1; F ;black (Not Hispanic or Latino)\r\n;;\r\n"
        'c2;MAN;Hispanic/Latino\r\nc3;Prefer not to say;"White; Asian"\r\nc4;N/A;I don\'t wish to answer\r\n',
        "id\tsex\tHispanic or Latino?\trace\nc1\tf\tNo\tAfrican American\nc2\tm\tYes\tWhite\n"
        "c3\t\tno\tWhite, Asian\nc4\tDecline to self identify\t\t\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    assert read(tmp_path, text) == EXPECTED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,sex\nc1,F\nc2,2\n", 'line 3: found "2"; expected one of Female, Male'),
        ("id,sex\nc1,F\nc1,M\n", "line 3: an earlier line"),
        ("id,sex\n,F\n", "line 2: it has no id"),
        ('id,sex\nc1,F\nc2,"M\nc3,F\n', "after line 2: unexpected end"),
        ("name,sex\nSam,F\n", "expected a header"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(tmp_path, text)
