"""A profile reads the same whatever the person's name, contact details and gender."""

from datetime import date

import pytest
from faker import Faker

from talentloop.schemas.candidate import Candidate
from talentloop.serving.language.asking import plain, preferences
from talentloop.serving.language.profile import read

TODAY = date(2027, 1, 1)
WORK = "Built data pipelines in Python and SQL for a bank."
WESTERN = [
    "{full}\nData Engineer\n{work}",
    "{upper}\n{mail} | {phone} | linkedin.com/in/{handle}\n\nData Engineer\n{work}",
    "Curriculum Vitae\n{full}\n{work} {first} led a team of five.",
    "{full} Data Engineer {mail} {work}",
    "{full}. {work}",
    "{full} - Data Engineer\n{work}",
    "{full}, Data Engineer\n{work}",
    "{last}, {first}\nData Engineer\n{work}",
    "# {full}\n\n{work}\nReferences for {full} on request.",
    "Data Engineer\n{full}\n{work}",
    "Name: {full}\nEmail: {mail}\nPhone: {phone}\n{work}",
    "{full} is a senior data engineer. {work} {first}'s team shipped on time.",
    "{first} is an experienced nurse. {work}",
    "{full} has ten years of experience. {work}",
    "{full} builds data platforms. {work}",
    "{work} Mr. {last} led the migration. Dr. {full} holds two patents.",
    "Hello, my name is {full}. {work}",
    "{work}\n\nKind regards,\n{full}",
    "Lebenslauf\nVorname: {first}\nNachname: {last}\nSoftwareentwickler mit Java.",
    "{full} ist ein erfahrener Softwareentwickler. Herr {last} leitete das Team.",
    "Nombre: {full}\nIngeniero de datos. Me llamo {full}.",
    "{full} es un ingeniero de datos. El Sr. {last} dirigió el equipo.",
    "Contact\n{mail}\nwww.linkedin.com/in/{handle}\n(LinkedIn)\nTop Skills\nAirflow\nData Modeling\n\n{full}\n"
    "Data Engineer | Payments\nLeeds, England, United Kingdom\nSummary\n{work}\n{job}",
    "Curriculum vitae\nPERSONAL INFORMATION {full}\n{street}, 10115 Berlin\n{mail}\n"
    "Sex Female | Date of birth {born} | Nationality German\n{job}",
    "{full} Email: {mail}\nMobile: {phone}\n{job}",
    "{first}\n{last}\nData Engineer\n{mail}\n{job}",
    "{full}, CPA\n{street}\nDenver, CO 80202\n\n{job}\n\nEducation\nBS Physics, Holm University, {year}",
    "Lebenslauf\n\nPersönliche Daten\nName\t{full}\n"
    "Anschrift\t{street}, 34117 Kassel\nGeboren\t{born} in Fulda\n\n{job}",
    "{upper}\nDatos personales\nFecha de nacimiento {born}\nDirección: {street}, 28013 Madrid\n\n{job}",
    "{full}\n\n{job}\n\nReferences\n{other}, Head of Data, {phone}",
]
CHINESE = [
    "{full}\n数据工程师\n熟悉Python和SQL。",
    "姓名：{full}\n电话：{phone}\n邮箱：{mail}\n数据工程师",
    "个人简历\n{full} | {phone}\n数据工程师，熟悉Python。",
    "{full}是一名数据工程师。{full}负责数据平台。",
    "我叫{full}，熟悉Python和SQL。",
    "数据工程师。{last}先生负责数据平台。",
    "{full}，男，28岁，数据工程师\n熟悉Python。",
    "个人简历\n姓名\t{full}\t性别\t女\n出生年月\t{year}年3月\t电话\t{phone}\n"
    "工作经历\n2019.03-至今\t云栖科技\t数据工程师",
]


def people(locale, count=40):
    faker = Faker(locale)
    faker.seed_instance(7)
    for _ in range(count):
        first, last = faker.first_name(), faker.last_name()
        full = f"{last}{first}" if locale == "zh_CN" else f"{first} {last}"
        yield {
            "first": first,
            "last": last,
            "full": full,
            "upper": full.upper(),
            "mail": faker.email(),
            "handle": faker.user_name(),
            "phone": faker.phone_number(),
            "work": WORK,
            "job": f"Experience\nData Engineer, Holm Bank\tMar 2019 - Present\n{WORK}",
            "street": faker.street_address().replace("\n", " "),
            "born": faker.date("%d/%m/%Y", date(2005, 1, 1)),
            "year": faker.date("%Y", date(2018, 1, 1)),
            "other": f"{faker.first_name()} {faker.last_name()}",
        }


def reading(summary=None, **fields):
    return read(Candidate(id="c", summary=summary, **fields), TODAY)


@pytest.mark.parametrize("name_field", [pytest.param(True, marks=pytest.mark.long), False])
@pytest.mark.parametrize("locale", ["en_US", "de_DE", "es_ES", "zh_CN"])
def test_swapping_names_changes_nothing(locale, name_field):
    sample = list(people(locale))
    usual = next(people("zh_CN" if locale == "zh_CN" else "en_US"))
    leaks = []
    for template in CHINESE if locale == "zh_CN" else WESTERN:
        expected = reading(template.format(**usual))
        assert any(word in expected.text for word in ("Python", "entwickler", "datos", "数据"))
        for person in sample:
            found = reading(template.format(**person), name=person["full"] if name_field else None)
            if found != expected:
                leaks.append((template.format(**person), found.text))
    assert leaks == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("He led his team and taught himself Go.", "She led her team and taught herself Go."),
        ("Waiter, then salesman and chairman.", "Waitress, then saleswoman and chairwoman."),
        (
            "Captain of the men's chess club; fraternity treasurer.",
            "Captain of the women's chess club; sorority treasurer.",
        ),
        ("A father of two, back from paternity leave.", "A mother of two, back from maternity leave."),
        ("Mr. Jones is a nurse.", "Ms. Okafor is a nurse."),
        ("Herr Weiß ist ein erfahrener Entwickler.", "Frau Yilmaz ist eine erfahrene Entwicklerin."),
        ("Er ist Koch, Arzt und Bürokaufmann.", "Sie ist Köchin, Ärztin und Bürokauffrau."),
        ("Technischer Leiter, Krankenpfleger", "Technische Leiterin, Krankenschwester"),
        ("Entwickler", "Entwickler*in (m/w/d)"),
        ("Él es un ingeniero y profesor titulado.", "Ella es una ingeniera y profesora titulada."),
        ("Enfermero, técnico y jefe. El Sr. Ruiz", "Enfermera, técnica y jefa. La Sra. Vidal"),
        ("王先生是工程师，他负责测试。", "李女士是工程师，她负责测试。"),
        ("Nurse\nDate of birth: 3 May 1961\nMarital status: married\nGender: male\nTriage", "Nurse\nTriage"),
        ("Nurse | Age: 58 | Nationality: Syrian | Triage", "Nurse | Age: 23 | Nationality: Irish | Triage"),
        (
            "Koch\nGeburtsdatum: 01.02.1960\nFamilienstand: verheiratet, 2 Kinder",
            "Köchin\nFamilienstand: ledig",
        ),
        ("Koch, geboren am 01.02.1960 in Izmir, verheiratet", "Koch, geboren am 3. Mai 1999 in Kiel, ledig"),
        ("Cocinero\nEstado civil: casado\nEdad: 51", "Cocinera\nEstado civil: soltera\nEdad: 22"),
        ("工程师\n性别：男 年龄：45 民族：汉族\n熟悉Java", "工程师\n性别：女 年龄：25 民族：回族\n熟悉Java"),
        ("A 58-year-old welder (he/him)", "A 24-year-old welder (she/her)"),
    ],
)
def test_swapping_gender_age_and_family_changes_nothing(one, other):
    assert reading(one) == reading(other)
    assert reading(one).text
    jobs = [[{"title": "Nurse", "description": text}] for text in (one, other)]
    assert reading(experience=jobs[0]) == reading(experience=jobs[1])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Head Waiter", "Head Waitress"),
        ("Softwareentwickler", "Softwareentwicklerin"),
        ("ingeniero", "ingeniera"),
    ],
)
def test_titles_and_queries_lose_their_gender_too(one, other):
    assert reading(title=one) == reading(title=other)
    assert plain(one) == plain(other)
    assert preferences(one) == preferences(other)


@pytest.mark.parametrize(
    ("first", "last"), [("Ruby", "Baker"), ("Will", "Cook"), ("May", "Grant"), ("Julia", "Jenkins")]
)
@pytest.mark.parametrize("name_field", [True, False])
def test_a_name_that_is_a_word_goes_and_the_word_stays(first, last, name_field):
    text = (
        "{0} {1}\nHead Baker\nMr {1} is a baker and a cook. {0} led the night shift from May 2019.\n"
        "Grant writing. Skills: Ruby, Julia, Jenkins. Will relocate."
    )
    found = reading(text.format(first, last), name=f"{first} {last}" if name_field else None)
    assert found == reading(text.format("Sam", "Doe"))
    assert found.title == "Head Baker"
    assert {"Ruby", "Julia", "Jenkins", "Grant Writing"} <= set(found.skills)


@pytest.mark.parametrize(
    "text",
    [
        "Compassionate Bilingual Caregiver\nNights.",
        "Zorblax Studio, Quuxify and more",
        "Zorblax, Quuxify, Blorp\nTen years.",
        "Knows Ruby, Rust\nTen years.",
        "Line Cook\nTen years on the grill.",
        "Sr. Data Engineer\nMs Excel and MS Word.",
        "Machine Learning\nPython is a language that I teach.",
        "Acme Robotics is a leading supplier, where I ran ISO 9001:2015 audits on Windows Server 2012.",
        "Single sign-on, ER triage and a budget of $1,250,000,000.",
        "Company Name: Acme Rockets\nWelder",
        "高级工程师\n负责项目管理。",
    ],
)
def test_work_is_not_mistaken_for_personal_details(text):
    assert reading(text).text == " ".join(text.split())


def test_no_date_and_no_break_reaches_the_scored_text():
    def text(year, pause):
        return reading(
            f"Ana Ruiz\n\nExperience\nWelder, Holm Steel\t2020 - 2024\nWon a prize in May {year}.\n{pause}"
            f"\nEducation\nHolm High School, class of {year}"
        )

    assert text(1979, "") == text(2016, "Parental leave\t2018 - 2020\n")
    assert "Holm High School" in text(1979, "").text


def test_womens_health_stays_a_speciality():
    assert reading("Women's health nurse").fields != reading("Men's health nurse").fields


def test_a_name_in_a_title_or_an_employer_goes_too():
    def owner(name):
        return reading(name=name, title=f"{name} - Welder", experience=[{"company": f"{name} Welding"}])

    assert owner("Ana Ruiz") == owner("Tom Berg")


def test_a_resume_pasted_as_a_description_asks_for_no_name():
    asked = [preferences(description=f"{name}\nData Engineer\n{WORK}") for name in ("Ana Ruiz", "Tom Berg")]
    assert asked[0] == asked[1]


def test_a_line_of_work_in_capitals_stays_one():
    assert reading("Led the WOMEN'S HEALTH unit.").fields == reading("Led the women's health unit.").fields


def test_leave_in_capitals_tells_no_gender():
    assert reading("Back from MATERNITY LEAVE.") == reading("Back from PATERNITY LEAVE.")
