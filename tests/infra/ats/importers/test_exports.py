"""Columns and JSON shapes as other systems write them."""

import json

import pytest

BASICS = {
    "id": "7",
    "name": "Ana Ruiz",
    "title": "Nurse",
    "emails": ["ana@example.com"],
    "phones": ["+34 600 123 456"],
}
WARD = {"title": "Nurse", "company": "Clinic", "start": "2019-03-01", "description": "Ran triage"}
STUDIES = {"school": "Vigo University", "degree": "BSc", "field": "Nursing"}


@pytest.mark.parametrize(
    "header",
    [
        "ID,Name,Title,E-mail,Mobile,University,Degree,Major,Licenses & Certifications",
        "ID,Name,Beruf,E-Mail-Adresse,Telefon,Hochschule,Abschluss,Studiengang,Zertifikate",
        "ID,Nombre,Puesto,Correo electrónico,Móvil,Universidad,Titulación,Carrera,Certificaciones",
        "编号,姓名,职位,邮箱,手机号,毕业院校,学历,专业,证书",
    ],
)
def test_columns_fill_contact_details_education_and_certificates(read, header):
    row = "7,Ana Ruiz,Nurse,Ana <ana@example.com>,'+34 600 123 456,Vigo University,BSc,Nursing,ACLS; CCRN (expired)"
    certificates = [{"name": "ACLS"}, {"name": "CCRN", "status": "expired"}]
    assert read("a.csv", f"{header}\n{row}\n").people == [
        BASICS | {"education": [STUDIES], "certificates": certificates}
    ]


@pytest.mark.parametrize(
    ("cell", "status"),
    [
        ("CFA - in progress", "pending"),
        ("CPA candidate", "pending"),
        ("CPA备考中", "pending"),
        ("PMP", "held"),
    ],
)
def test_a_certificate_that_is_not_held_says_so(read, cell, status):
    (certificate,) = read("a.csv", f"id,certificates\n1,{cell}\n").events[0].candidate.certificates
    assert (certificate.name, certificate.status) == (cell[:3], status)


def test_several_addresses_are_kept_and_the_primary_one_makes_the_id(read):
    found = read("a.csv", "Email 2,Email,Phone 1 - Value,Phone 2\nb@x.org,a@x.org,4.15556E+09,030 1234567\n")
    assert found.ids == read("b.csv", "email,title\na@x.org,Cook\n").ids
    assert (found.people[0]["emails"], found.people[0]["phones"]) == (["a@x.org", "b@x.org"], ["030 1234567"])


def test_a_profile_link_is_the_id_of_someone_with_no_address(read):
    links = [
        "https://www.linkedin.com/in/ana-7/",
        "es.linkedin.com/in/Ana-7?trk=x",
        "https://x.org/p?id=8",
        "x.org",
    ]
    found = read(
        "a.csv", "Notes:\n\nName,URL,Email Address,Position\n" + "".join(f"A,{u},,Cook\n" for u in links)
    )
    assert found.ids[0] == found.ids[1] != found.ids[2]
    assert "ana" not in found.ids[0]
    assert "has no id" in found.problems["line 7"]


def test_ashbys_answer(read):
    place = {"id": "l", "locationSummary": "Vigo, Spain"}
    place["locationComponents"] = [{"type": "City", "name": "Vigo"}, {"type": "Country", "name": "Spain"}]
    person = {
        "id": "7",
        "name": "Ana Ruiz",
        "position": "Nurse",
        "company": "Clinic",
        "school": "Vigo University",
        "primaryEmailAddress": {"value": "ana@example.com", "type": "Personal"},
        "emailAddresses": [{"value": "ana@example.com"}],
        "phoneNumbers": [{"value": "+34 600 123 456", "type": "Work"}],
        "tags": [{"id": "t", "title": "Referral"}],
        "source": {"title": "Fair"},
        "location": place,
    }
    more = {
        "experience": [{"title": "Nurse", "company": "Clinic"}],
        "education": [{"school": "Vigo University"}],
        "location": {"city": "Vigo", "country": "Spain"},
        "attributes": {"tags": ["Referral"]},
    }
    for results in ([person], person):
        found = read("a.json", json.dumps({"success": True, "results": results}))
        assert (found.people, found.left_out) == ([BASICS | more], {'field "source.title"'})


def test_workables_answer(read):
    person = {
        "id": "7",
        "firstname": "Ana",
        "lastname": "Ruiz",
        "headline": "Nurse",
        "stage": "Applied",
        "email": "ana@example.com",
        "phone": "+34 600 123 456",
        "job": {"shortcode": "A1", "title": "Pilot"},
        "skills": [{"name": "ICU"}],
        "location": {"location_str": "Vigo, Spain", "city": "Vigo", "country": "Spain", "country_code": "ES"},
        "experience_entries": [
            {"title": "Nurse", "company": "Clinic", "start_date": "2019-03-01", "summary": "Ran triage"}
        ],
        "education_entries": [{"school": "Vigo University", "degree": "BSc", "field_of_study": "Nursing"}],
    }
    more = {"skills": ["ICU"], "experience": [WARD], "education": [STUDIES]}
    assert read("a.json", json.dumps({"candidate": person})).people == [
        BASICS | more | {"location": {"city": "Vigo", "country": "ES"}}
    ]


def test_levers_answer(read):
    position = {
        "title": "Nurse",
        "org": "Clinic",
        "start": {"year": 2019, "month": 3},
        "summary": "Ran triage",
    }
    person = {
        "id": "7",
        "name": "Ana Ruiz",
        "headline": "Nurse",
        "location": "Vigo",
        "stage": "lead-new",
        "emails": ["ana@example.com"],
        "phones": [{"value": "+34 600 123 456"}],
        "updatedAt": 1711324800000,
        "parsedData": {"positions": [position], "schools": [{"org": "Vigo University", "degree": "BSc"}]},
        "dataProtection": {"contact": {"allowed": False, "expiresAt": None}},
    }
    found = read("a.json", json.dumps({"data": [person], "hasNext": False}))
    more = {"experience": [WARD], "education": [{"school": "Vigo University", "degree": "BSc"}]}
    assert found.people == [BASICS | more | {"location": {"city": "Vigo"}, "do_not_contact": True}]
    assert found.events[0].at.isoformat() == "2024-03-25T00:00:00+00:00"


@pytest.mark.parametrize(
    ("dates", "words"),
    [({"date": "March 2019 to Present"}, "summary"), ({"period": "03/2019 – now"}, "description")],
)
def test_reactive_resumes_export(read, dates, words):
    basics = {"name": "Ana Ruiz", "headline": "Nurse", "email": "ana@example.com", "phone": "+34 600 123 456"}
    jobs = [
        {"company": "Clinic", "position": "Nurse", words: "<p>Ran triage</p>", **dates},
        {"visible": False},
    ]
    sections = {
        "summary": {"content": "<p>Calm &amp; quick</p>"},
        "experience": {"items": jobs},
        "education": {
            "items": [{"school": "Vigo University", "degree": "BSc", "area": "Nursing", "date": "once"}]
        },
        "certifications": {"items": [{"title": "ACLS"}]},
        "languages": {"items": [{"name": "Galician"}]},
    }
    more = {
        "summary": "Calm & quick",
        "experience": [WARD],
        "education": [STUDIES],
        "languages": ["Galician"],
    }
    found = read(
        "a.json", json.dumps({"id": "7", "basics": basics | {"location": "Vigo"}, "sections": sections})
    )
    assert found.people == [
        BASICS | more | {"certificates": [{"name": "ACLS"}], "location": {"city": "Vigo"}}
    ]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize("wrapper", ["candidate", "data", "person"])
def test_one_wrapped_record_is_that_record(read, name, wrapper):
    assert read(name, json.dumps({"ok": True, wrapper: BASICS})).people == [BASICS]


def test_a_nested_key_can_be_mapped(read):
    person = {
        "meta": {"ref": 7},
        "roles": [{"what": "Nurse"}, {"what": "Aide"}],
        "can": [{"do": "ICU"}, {"do": "ER"}],
    }
    mapping = {"meta.ref": "id", "roles.0.what": "title", "can.do": "skills"}
    assert read("a.json", json.dumps(person), mapping=mapping).people == [
        {"id": "7", "title": "Nurse", "skills": ["ICU", "ER"]}
    ]


@pytest.mark.parametrize(
    ("column", "cell", "banned"),
    [
        *(("Do Not Contact", "x", True), ("Do Not Contact", "no", False), ("Do Not Contact", "", None)),
        *(("Opted Out", "TRUE", True), ("Opted Out", "2024-03-25", True), ("Email Opt Out", "no", None)),
        *(
            ("Opt In", "no", True),
            ("Opt In", "yes", None),
            ("Opt In", "", None),
            ("Consent", "withdrawn", True),
        ),
        *(("Kontaktsperre", "ja", True), ("Einwilligung", "nein", True), ("Einwilligung", "keine", True)),
        *(
            ("No contactar", "sí", True),
            ("Consentimiento", "sí", None),
            ("请勿联系", "是", True),
            ("同意联系", "否", True),
        ),
    ],
)
def test_a_ban_on_contact_is_read_the_right_way_round(read, column, cell, banned):
    for name, content in (
        ("a.csv", f"id,title,{column}\n7,Cook,{cell}\n"),
        ("a.jsonl", json.dumps({"id": "7", "title": "Cook", column: cell})),
    ):
        person = read(name, content).events[0].candidate
        assert (person.do_not_contact, "do_not_contact" in person.model_fields_set) == (
            banned,
            banned is not None,
        )


def test_an_answer_that_cannot_be_read_is_no_permission(read):
    assert "expected yes or no" in read("a.csv", "id,title,DNC\n7,Cook,ask Bo\n").problems["line 2"]


@pytest.mark.parametrize(
    "column", ["Consent Expires", "Einwilligung bis", "Consentimiento hasta", "授权有效期"]
)
def test_the_end_of_consent_and_the_groups_are_read(read, column):
    found = read("a.csv", f'id,{column},Visible to\n7,30.06.2028,"executive, board"\n8,never,\n')
    assert found.people[0] == {"id": "7", "consent_until": "2028-06-30", "visible_to": ["executive", "board"]}
    assert found.events[1].candidate.model_fields_set == {"id"}


def test_the_reported_exports_are_read(read, shared_data):
    folder = shared_data / "reported-cases"
    cases = [json.loads(line) for line in (folder / "files.jsonl").read_text(encoding="utf-8").splitlines()]
    exports = [case for case in cases if case["file"].endswith((".json", ".csv"))]
    assert exports
    for case in exports:
        assert read(folder / case["file"]).people[0].items() >= case["dry_run"].items()
