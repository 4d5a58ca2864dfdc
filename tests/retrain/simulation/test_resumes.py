from datetime import UTC, datetime

from talentloop.retrain.simulation import resumes
from talentloop.schemas.candidate import Candidate
from talentloop.serving.language.profile import read

PEOPLE = resumes.people(200, kinds=10)


def test_generated_people_have_varied_names_and_share_no_address():
    sent = [resumes.with_resume(person) for person in PEOPLE]
    assert sent == [resumes.with_resume(person) for person in PEOPLE]
    assert len({one["name"] for one in sent}) > 180
    contacts = [part for one in sent for part in one["resume"].splitlines()[3].split(" | ")]
    assert len(set(contacts)) == 2 * len(sent)


def test_the_reader_finds_the_years_that_the_simulated_recruiters_judge_by():
    today = datetime.now(UTC).date()
    found = [read(Candidate.model_validate(resumes.with_resume(person)), today).years for person in PEOPLE]
    right = [
        abs((years or 0) - person.candidate["years_experience"]) < 1
        for years, person in zip(found, PEOPLE, strict=True)
    ]
    assert sum(right) > 0.9 * len(PEOPLE)
