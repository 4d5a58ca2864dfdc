import pytest

from talentloop.infra.settings import load_settings
from talentloop.schemas.errors import InvalidInput

PROTECTED = (
    "age|Age Group|candidateAge|DOB|D.O.B.|dateOfBirth|birth_year|graduation_year|gender|GENDER_IDENTITY|sex|"
    "EEO-race|EEORace|ethnicity|is_hispanic|nationality|religion|disability_status|hasDisability|veteran|pregnant|"
    "marital status|sexual_orientation|health|health_status|Alter|Geburtsdatum|Geschlecht|Staatsangehörigkeit|"
    "Schwerbehinderung|Familienstand|Konfession|edad|fecha_de_nacimiento|Género|estado civil|discapacidad|etnia|"
    "年龄|性别|民族|婚姻状况|政治面貌|户籍|ｇｅｎｄｅｒ"
)
HARMLESS = (
    "source|referral|test_score|stage|manager|agency|language|average_rating|coverage|trace_id|department|"
    "lead_generation|health_care_experience|essex_office|percentage|Gehalt|Mitarbeiterempfehlung|puntuación|测试分数|"
    "alternative_role|man_hours|mentor|origin|tags"
)


def learning_from(name, home):
    return load_settings(
        {"home": home}, {"TALENTLOOP_LEARNING_ATTRIBUTES": f'["{name}"]'}
    ).learning.attributes


@pytest.mark.parametrize("name", PROTECTED.split("|"))
def test_a_protected_characteristic_is_refused(name, tmp_path):
    with pytest.raises(InvalidInput, match="protected characteristic"):
        learning_from(name, tmp_path)


@pytest.mark.parametrize("name", HARMLESS.split("|"))
def test_a_name_that_only_looks_like_one_is_taken(name, tmp_path):
    assert learning_from(name, tmp_path) == (name.casefold(),)
