import pytest

from talentloop.serving.language import certificates
from talentloop.serving.language.skills import built_in, in_item, with_parts
from talentloop.serving.language.words import analysed


def skills(prose):
    text, marked = analysed(prose)
    return with_parts(built_in().shown(prose, marked, text))


@pytest.mark.parametrize(
    ("prose", "skill"),
    [
        ("No SAP experience.", "SAP"),
        ("LinkedIn:" + " " * 20, "LinkedIn"),
        ("GitHub: github.com/kim", "GitHub"),
        ("Find me on Instagram.", "Instagram"),
        ("I have no prior experience with Tableau, Looker or Power BI.", "Power BI"),
        ("Never used Kubernetes in production.", "Kubernetes"),
        ("Not yet familiar with Terraform", "Terraform"),
        ("Eager to learn Python and Scala.", "Scala"),
        ("Recruited Java developers for banks.", "Java"),
        ("Worked closely with the Salesforce team.", "Salesforce"),
        ("A solid work ethic.", "SolidWorks"),
        ("Lives in Leeds", "LEED"),
        ("Based in LEEDS", "LEED"),
        ("Cook at Panda Express", "pandas"),
        ("Keine Erfahrung mit SAP.", "SAP"),
        ("Keine SAP-Kenntnisse", "SAP"),
        ("Sin experiencia en Python.", "Python"),
        ("没有SAP经验，熟悉用友。", "SAP"),
    ],
)
def test_a_skill_that_is_only_named_is_not_had(prose, skill):
    assert skill not in skills(prose)


@pytest.mark.parametrize(
    ("prose", "skill"),
    [
        ("Moved to Kubernetes with no downtime.", "Kubernetes"),
        ("No errors in SAP postings for two years.", "SAP"),
        ("No SAP, but five years of NetSuite.", "NetSuite"),
        ("Tools including but not limited to Tableau.", "Tableau"),
        ("Worked with SAP and Oracle.", "Oracle"),
        ("Worked with SAP consultants. Posted journals in SAP.", "SAP"),
        ("Assisted engineers with AutoCAD drawings.", "AutoCAD"),
        ("Willing to relocate: no\nPython", "Python"),
        ("Forms in Angular2+ on Oracle11g", "Angular"),
        ("Forms in Angular2+ on Oracle11g", "Oracle"),
        ("Programs PLCs", "PLC"),
        ("PROGRAMMED PLCS", "PLC"),
        ("LEED projects, LEEDS", "LEED"),
        ("Built a leed office in Leeds", "LEED"),
        ("Holds PRINCE2", "PRINCE2"),
        ("Nights in the MICU", "Intensive Care"),
        ("Parts drawn in Solid Works", "SolidWorks"),
        ("Mergers & acquisitions", "Mergers and Acquisitions"),
        ("没有SAP经验，熟悉用友。", "Yonyou"),
    ],
)
def test_a_skill_is_had_however_it_is_written_and_whatever_else_is_denied(prose, skill):
    assert skill in skills(prose)


def test_a_listed_skill_can_take_itself_back():
    assert in_item("SAP (none)") == in_item("CPA candidate") == in_item("no SAP") == ()
    assert "SAP" in in_item("SAP (advanced)")


@pytest.mark.parametrize(
    ("text", "name", "status"),
    [
        ("Dana Ortiz, CPA\nController", "CPA", "held"),
        (
            "Seasoned CPA with twelve years in audit and a record of clean opinions for large clients.",
            "CPA",
            "held",
        ),
        ("Passed the CPA exam in 2019.", "CPA", "held"),
        ("Licences\nR.N., Texas", "RN", "held"),
        ("FAA Airframe & Powerplant", "Airframe and Powerplant", "held"),
        ("Serve Safe certified", "ServSafe", "held"),
        ("Series 7, 63 and 65 licences", "Series 63", "held"),
        ("Certifications\nITIL", "ITIL", "held"),
        ("持有注册会计师证书", "CPA", "held"),
        ("Studying for the CPA exam.\nSkills\nExcel, GAAP, CPA, tax, audit, payroll", "CPA", "pending"),
        ("Certified Public Accountant (CPA) candidate", "CPA", "pending"),
        ("Passed 2 of 4 sections of the CPA exam", "CPA", "pending"),
        ("CFA Level II candidate", "CFA", "pending"),
        ("PMP (in progress)", "PMP", "pending"),
        ("PMP certification, expected June 2027", "PMP", "pending"),
        ("Bilanzbuchhalter (in Vorbereitung)", "Bilanzbuchhalter", "pending"),
        ("PMP (en curso)", "PMP", "pending"),
        ("正在备考注册会计师", "CPA", "pending"),
        ("CCNA (expired 2019)", "CCNA", "expired"),
        ("ACLS, valid until 2021\nWard nurse, 2022 to 2026", "ACLS", "expired"),
        ("ACLS, valid until 2028\nWard nurse, 2022 to 2026", "ACLS", "held"),
        ("Nursing assistant who reports to the RN.", "RN", None),
        ("Help the doctor, R.N. and therapists", "RN", None),
        ("Funded three Nurse Practitioner (APRN) programs", "Nurse Practitioner", None),
        ("Candidate: Chartered Financial Analyst (CFA)", "CFA", "pending"),
        ("CPA candidate\nPassed the CPA exam", "CPA", "pending"),
        ("Serve-Safe, HACCP", "ServSafe", "held"),
        ("MSN Family Nurse Practitioner, Rice University, expected 2027", "Nurse Practitioner", None),
        ("Bookkeeper at a CPA firm", "CPA", None),
        ("Scheduled RNs and aides", "RN", None),
        ("Cut CPA and CPC by a third", "CPA", None),
        ("I am not a CPA.", "CPA", None),
        ("Member, American Institute of Certified Public Accountants", "CPA", None),
        ("Project management\nProfessional Experience", "PMP", None),
        ("Taught PE and earned good tips", "Professional Engineer", None),
        ("We serve safe food.", "ServSafe", None),
    ],
)
def test_a_certificate_is_held_pending_expired_or_not_the_writers(text, name, status):
    found = certificates.deciding(text).get(name)
    assert (found.status if found and found.status not in ("negated", "other") else None) == status


def test_certificates_have_usual_names_and_bring_others_with_them():
    assert [certificates.canonical(name) for name in ("Registered Nurse (Texas)", "rn licence", "A&P")] == [
        "RN",
        "RN",
        "Airframe and Powerplant",
    ]
    assert certificates.canonical(" Rope  Access L2") == "Rope Access L2"
    assert certificates.with_implied(["CCRN"]) == ["CCRN", "RN"]
