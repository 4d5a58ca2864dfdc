import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from talentloop.schemas.events import Job
from talentloop.schemas.requirements import Requirement
from talentloop.schemas.search import Query
from talentloop.serving.search.query.interpret import Sources, interpret

SIGNS = {"must": "", "nice": "?", "exclude": "-"}


def intent(query, job=None):
    return interpret(Sources(query, job), None, dim=4)


def said(query):
    return [f"{SIGNS[one.need]}{one.kind}: {one.label}" for one in query.requirements]


def read(text=None, job=None, **fields):
    return said(intent(Query(text=text, **fields), job).query)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("accountant not from banking", "role: accountant | -industry: Banking"),
        ("recruiter with PHR or SHRM", "role: recruiter | certificate: PHR or SHRM"),
        ("ICU nurse with an active RN license", "role: nurse | skill: Intensive Care | certificate: RN"),
        ("analyst with at most 2 years of experience", "role: analyst | years: at most 2 years"),
        (
            "driver with CDL class A, 2-4 years",
            "role: driver | certificate: CDL Class A | years: 2 to 4 years",
        ),
        (
            "developer, 5+ years of Java, Kafka a plus, in Berlin",
            "role: developer | years: 5+ years | skill: 5+ years of Java | place: Berlin | ?skill: Kafka",
        ),
        (
            "data engineer with Spark and Airflow, ideally dbt or Snowflake",
            "role: data engineer | skill: Spark | skill: Airflow | ?skill: dbt or Snowflake",
        ),
        (
            "designer who knows SolidWorks, CATIA or Creo",
            "role: designer | skill: SolidWorks or CATIA or Creo",
        ),
        ("Spanish-speaking teller near Austin, TX", "role: teller | language: Spanish | place: Austin, TX"),
        (
            "engineer with Secret clearance, no managers",
            "role: engineer | clearance: secret | -role: managers",
        ),
        (
            "teacher with a master's degree in education or psychology",
            "role: teacher | degree: master degree in education or psychology",
        ),
        ("software engineer ex-Google or Meta", "role: software engineer | employer: Google or Meta"),
        ("hairstylist with 5 years", "role: hairstylist | years: 5+ years"),
        ("exploration geologist, must know ArcGIS", "role: exploration geologist | skill: ArcGIS"),
        ("piloto de avión con inglés", "role: piloto de avión | language: English"),
        ("Bibliothekar mit Englisch", "role: Bibliothekar | language: English"),
        ("nurse with Omnicell", "role: nurse | skill: Omnicell"),
        (
            "controller with a CPA or an MBA",
            "role: controller | ?certificate: CPA | ?degree: master degree in business administration",
        ),
        (
            "IT or network specialist",
            "role: IT specialist or network specialist | ?skill: Information Technology",
        ),
        (
            "sales rep or recruiter who has used Salesforce",
            "role: sales rep or recruiter | ?skill: Sales | skill: Salesforce",
        ),
        ("teacher, 3 years of teaching", "role: teacher | years: 3+ years | ?skill: Teaching"),
        ("java OR python", "skill: Java or Python"),
        ("chef (servsafe OR haccp)", "role: chef | skill: ServSafe or HACCP"),
        ("English teacher", "role: English teacher"),
        ("CPA", "certificate: CPA"),
        ("registered nurse", "?role: registered nurse | certificate: RN"),
        ("certified public accountant", "?role: certified public accountant | certificate: CPA"),
        ("LPN or CNA for night shift", "?role: LPN or CNA | certificate: LPN or CNA"),
        ("We need a paralegal w/ litigation", "role: paralegal | skill: Litigation"),
        ("ingeniera de automoción", "role: ingeniero de automoción"),
        ("contable, no de banca", "role: contable | -industry: Banking"),
        ("物流专员", "role: 物流专员 | skill: Logistics"),
        ("enfermera de UCI", "role: enfermero | skill: Intensive Care"),
        ("driver, 2 years OTR", "role: driver | years: 2+ years"),
        ("finance manager or director", "role: finance manager or finance director"),
        (
            '(accountant OR controller) AND (CPA OR "certified public accountant")',
            "role: accountant or controller | certificate: CPA",
        ),
        (
            "Buchhalterin mit DATEV und 3 Jahren Erfahrung in München, SAP von Vorteil, nicht aus dem Bankwesen",
            "role: Buchhalter | skill: DATEV | years: 3+ years | place: München | -industry: Banking | ?skill: SAP",
        ),
        (
            "enfermera con UCI y al menos 3 años de experiencia en Madrid, inglés valorable",
            "role: enfermero | skill: Intensive Care | years: 3+ years | place: Madrid | ?language: English",
        ),
        (
            "5年以上经验的Java开发工程师，熟悉Spring或Kafka，本科以上学历，有Redis经验者优先",
            "role: Java开发工程师 | years: 5+ years | skill: Java | skill: Spring or Kafka | degree: bachelor degree"
            " | ?skill: Redis",
        ),
    ],
)
def test_a_sentence_is_read_as_requirements(text, expected):
    assert " | ".join(read(text)) == expected


@pytest.mark.parametrize(
    "description",
    [
        "Payroll Clerk\nDuties\n- Run reports in Tableau\nRequirements\n- 3-5 years of experience\n- ADP or Paychex\n"
        "- Teamwork\nNice to have\n- Excel\nBenefits\n- Free CPA coaching",
        "Payroll Clerk\nYou will run reports in Tableau. You must have 3+ years of experience and know ADP or Paychex. "
        "Excel is a plus.",
        "Payroll Clerk\nIhre Aufgaben:\n- Berichte in Tableau\nIhr Profil:\n- Mindestens 3 Jahre Berufserfahrung\n"
        "- Kenntnisse in ADP oder Paychex\n- Excel wünschenswert",
        "Payroll Clerk\nFunciones:\n- Informes en Tableau\nRequisitos:\n- 3 años de experiencia\n- ADP o Paychex\n"
        "Se valorará:\n- Excel",
        "Payroll Clerk\n岗位职责：\n制作Tableau报表\n任职要求：\n3年以上工作经验；熟悉ADP或Paychex；会Excel者优先",
    ],
    ids=["sections", "prose", "de", "es", "zh"],
)
def test_only_what_a_description_requires_is_a_must(description):
    found = read(job_description=description)
    musts = {one for one in found if one[0] != "?"}
    assert musts == {"role: Payroll Clerk", "skill: Payroll", "years: 3+ years", "skill: ADP or Paychex"}
    assert {"?skill: Excel", "?skill: Tableau"} <= set(found)


def musts(lines):
    found = read(job_description=f"Analyst\nRequirements\n{lines}")[1:]
    return " | ".join(one.replace("skill: ", "") for one in found if one[0] != "?")


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("Experience with MySQL, FooDB, Redis, Cassandra or BarDB", "MySQL or Redis or Cassandra"),
        ("Platforms like SAS, DSX or SPSS, Alteryx, etc.", "SAS or SPSS or Alteryx"),
        ("Data visualization tools such as Tableau", "Data Visualization or Tableau"),
        ("Python, SQL, Git and Docker", "Python | SQL | Git | Docker"),
        ("SQL\nKnowledge of budgeting, forecasting and financial reporting", "SQL"),
        ("SQL\nAn understanding of game design", "SQL"),
        ("Has used Salesforce CRM", "Salesforce"),
        ("SQL\nExperience with Tableau, operational reporting (ideally in retail) is a plus", "SQL"),
        ("Degree in a relevant field, e.g., statistics, data analysis", "degree: bachelor degree"),
        ("SQL\nAbility to obtain a Secret clearance required", "SQL"),
        ("SQL\nMust pass a background check\nRight to Work Poster (Spanish)", "SQL"),
        ("SQL\nWhat's in it for you\nTraining in Salesforce", "SQL"),
        ("SQL\nAbout Acme\nMortgages and insurance", "SQL"),
        (
            "Budgeting\nAuditing\nForecasting\nSQL\nSAP\nJira\nGit\nSAS",
            "Budgeting | Auditing | SQL | SAP | Jira | Git",
        ),
        ("Candidates without a CPA will not be considered.", "certificate: CPA"),
        ("Candidates from banking will not be considered.", "-industry: Banking"),
        ("You must not currently work for Deloitte.", "-employer: Deloitte"),
        ("This role is not suitable for interns or trainees.", "-role: interns or trainees"),
        ("No es un puesto de prácticas", "-role: interns"),
        ("Keine Praktikanten, bitte.", "-role: Praktikanten"),
        ("不招实习生", "-role: 实习生"),
        ("SQL\nNo recruiters, please.\nNo Java\nWe cannot accept applicants who need a visa.", "SQL"),
    ],
)
def test_a_posting_is_read_as_a_recruiter_would(lines, expected):
    assert musts(lines) == expected


@pytest.mark.parametrize(
    "dates",
    ["2015 - 2020", "June 2013\nto\nMarch 2016", "10/2008 ï¼\u200b 07/2015", "2015.03-至今", "2015 a 2020"],
)
def test_a_resume_in_a_descriptions_place_has_no_musts(dates):
    resume = f"Accountant\nSkills\nSAP, Excel\nAccountant, {dates}\nClerk, {dates}"
    assert not intent(Query(job_description=resume)).has_musts


def test_a_jobs_place_is_no_must():
    job = Job(id="j", title="Cashier", description="Must know POS.", location={"city": "Austin"})
    assert read(job=job, job_id="j") == ["role: Cashier", "skill: Point of Sale", "?place: Austin"]


def test_what_is_excluded_is_not_searched_for():
    found = intent(Query(text="accountant not from banking"))
    assert (found.text, found.wanted, found.preferences.skills) == ("accountant", "accountant", [])


def test_a_query_sent_back_unchanged_is_the_same_search():
    first = intent(Query(text="ICU nurse with ACLS, ideally Epic, 3+ years, not from insurance")).query
    again = intent(Query.model_validate_json(first.model_dump_json())).query
    assert (again.requirements, again.preferences) == (first.requirements, first.preferences)


def test_either_requirements_or_preferences_can_be_edited_again_and_again():
    query = intent(Query(text="accountant with SAP, not from banking")).query
    query.requirements[1] = Requirement(kind="skill", any_of=["NetSuite"])
    query = intent(query).query
    assert query.preferences.skills == ["NetSuite"]
    for title in ("auditor", "controller"):
        query.preferences = query.preferences.model_copy(
            update={"title": title, "skills": ["NetSuite", "excel"]}
        )
        query = intent(query).query
        assert said(query) == [f"role: {title}", "skill: NetSuite", "-industry: Banking", "?skill: Excel"]


def test_editing_preferences_keeps_what_they_cannot_hold():
    query = intent(Query(text="analyst, at most 2 years")).query
    query.preferences = query.preferences.model_copy(update={"title": "auditor"})
    assert said(intent(query).query) == ["role: auditor", "years: at most 2 years"]


def test_preferences_alone_replace_what_would_be_read():
    assert read("accountant with SAP", preferences={"title": "chef", "years": 2}) == [
        "role: chef",
        "?years: 2+ years",
    ]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"kind": "skill"}, "name the skill"),
        ({"kind": "years", "min_years": 5, "max_years": 2}, "above"),
        ({"kind": "degree", "any_of": ["MBA"]}, "subjects go in `fields`"),
        ({"kind": "role", "any_of": ["chef"], "radius_km": 5}, "is for place"),
    ],
)
def test_a_requirement_that_makes_no_sense_is_refused(fields, message):
    with pytest.raises(ValidationError, match=message):
        Requirement(**fields)


PIECES = (
    "nurse|or|and|not|no|with|ideally|a plus|,|(|)|/|5 years|0-2 years|9-3 years|at most|0 years|CPA|SAP|Go|MBA"
    "|degree in|within 0 km of|in|Paris|from|banking|Secret clearance|Spanish|ex-|İß|ﬁ|的|会计|不要|\n|such as|e.g."
)
WORDS = st.sampled_from(PIECES.split("|"))


@given(st.lists(WORDS, max_size=14).map(" ".join))
def test_any_words_give_requirements_that_can_be_sent_back(text):
    for query in (Query(text=text), Query(job_description=f"Requirements:\n{text}")):
        shown = intent(query).query
        assert (
            intent(Query.model_validate_json(shown.model_dump_json())).query.requirements
            == shown.requirements
        )


def test_of_two_abbreviated_degrees_the_lower_is_enough():
    assert "degree: bachelor degree in physics" in read("engineer with a BS or MS in physics")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2-4 years or 10+ years", ["2+ years"]),
        ("2-4 years or 6-8 years", ["2 to 8 years"]),
        ("3 years or less", ["at most 3 years"]),
        ("not 0-2 years", ["2+ years"]),
        ("in İzmir or İstanbul, at most 3 years", ["at most 3 years"]),
        ("not 2-5 years", []),
        ("10+ years or under 2 years", []),
        ("up to 5-99 years", []),
    ],
)
def test_years_are_read_as_one_range_or_not_at_all(text, expected):
    asked = intent(Query(text=f"nurse, {text}")).requirements
    assert [one.label for one in asked if one.kind == "years" and one.need == "must"] == expected
