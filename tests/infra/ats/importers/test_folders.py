import json

from reportlab.pdfgen.canvas import Canvas

from talentloop.infra.stores.state.person import PersonState


def pdf(path, text):
    canvas = Canvas(str(path))
    canvas.drawString(50, 700, text)
    canvas.save()


def test_a_folder_gives_one_person_for_each_resume(read, tmp_path):
    (tmp_path / "2024").mkdir()
    pdf(tmp_path / "2024/ana.PDF", "Nurse")
    (tmp_path / "bo.txt").write_text("Bo Li\nEmail | Phone | LinkedIn\nWelder", encoding="utf-16")
    for name in ("photo.jpg", "README.md", ".DS_Store", "~$bo.docx"):
        (tmp_path / name).write_text("x")
    found = read(".")
    assert found.people == [
        {"id": "2024:ana", "resume": "Nurse"},
        {"id": "bo", "resume": "Bo Li\nEmail | Phone | LinkedIn\nWelder"},
    ]
    assert found.problems == {}
    assert found.left_out == {'file "photo.jpg", which seems to be a portrait', 'file "README.md"'}


def test_many_documents_keep_their_order_and_their_problems(read, tmp_path):
    for number in range(12):
        pdf(tmp_path / f"{number:02}.pdf", "Cook")
    (tmp_path / "10.pdf").write_text("not one")
    found = read(".")
    assert found.ids == [f"{number:02}" for number in range(12) if number != 10]
    assert "10.pdf: cannot be read" in found.messages[0]


def test_two_peoples_files_never_share_an_id(read, tmp_path):
    assert read("cv.txt", "Cook").ids != read("cv.txt", "Nurse").ids
    assert read("cv.txt", "a@example.com Cook").ids == read("Resume (1).txt", "a@example.com Chef").ids
    (tmp_path / "pair").mkdir()
    (tmp_path / "pair/ana.md").write_text("Cook")
    (tmp_path / "pair/ana.txt").write_text("Nurse")
    found = read("pair")
    assert found.ids == ["ana"]
    assert "same id" in found.problems[""]


def test_a_file_in_another_format_says_what_to_do(read):
    assert "Save it as .docx" in read("a.doc", "x").problems[""]
    assert "table or as JSON" in read("a.md", "Cook", kind="applications").problems[""]


def test_a_resume_patched_onto_a_table_keeps_all_that_the_table_said(read):
    table = read("a.csv", "id,name,summary,education,certifications\n7,Ana Ruiz,Calm,BSc Nursing,ACLS\n")
    person = PersonState("7")
    for event in table.events + read("7.txt", "A. R. Ruiz, RN\nNurse", patch=True).events:
        person.apply(event)
    kept = json.loads(person.candidate.model_dump_json(exclude_defaults=True))
    assert kept == table.people[0] | {"resume": "A. R. Ruiz, RN\nNurse"}
    assert (kept["education"], kept["certificates"]) == ([{"degree": "BSc Nursing"}], [{"name": "ACLS"}])
