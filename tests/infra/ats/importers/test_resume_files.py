import json
import re

import docx
import pytest
from docx.oxml import parse_xml
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from talentloop.infra.ats.importers import limits


def pdf(path, *pages, password=None):
    def table(**entries):
        return DictionaryObject({NameObject(f"/{name}"): value for name, value in entries.items()})

    writer = PdfWriter()
    font = table(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        page[NameObject("/Resources")] = table(Font=table(F=font))
        stream.set_data(f"BT /F 12 Tf 50 700 Td ({text}) Tj ET".encode())
        page.replace_contents(stream)
    if password:
        writer.encrypt(password)
    writer.write(path)


def test_a_folder_gives_one_person_for_each_resume(read, tmp_path):
    (tmp_path / "2024").mkdir()
    pdf(tmp_path / "2024/ana.PDF", "Nurse", "Page two")
    (tmp_path / "bo.txt").write_text("Welder\r\n\r\n\r\n\r\nCerti\ufb01ed", encoding="utf-16")
    for name in ("photo.jpg", "README.md", ".DS_Store", "~$bo.docx"):
        (tmp_path / name).write_text("x")
    found = read(".")
    assert found.people == [
        {"id": "2024:ana", "summary": "Nurse\nPage two"},
        {"id": "bo", "summary": "Welder\n\nCertified"},
    ]
    assert (found.problems, found.left_out) == ({}, {'file "photo.jpg"', 'file "README.md"'})


def test_many_documents_keep_their_order_and_their_problems(read, tmp_path):
    for number in range(12):
        pdf(tmp_path / f"{number:02}.pdf", "Cook" if number != 10 else "")
    found = read(".")
    assert found.ids == [f"{number:02}" for number in range(12) if number != 10]
    assert "10.pdf: has no text" in found.messages[0]


def test_a_word_file_gives_its_header_tables_and_text_boxes_once(read, tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Ana Ruiz"
    row = document.add_table(1, 2).rows[0]
    row.cells[0].text, row.cells[1].text = "2019", "Nurse"
    box = "<w:txbxContent><w:p><w:r><w:t>Triage</w:t></w:r></w:p></w:txbxContent>"
    document.add_paragraph().add_run().element.append(
        parse_xml(
            '<m:AlternateContent xmlns:m="http://schemas.openxmlformats.org/markup-compatibility/2006" '
            'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
            f"<m:Choice>{box}</m:Choice><m:Fallback>{box}</m:Fallback></m:AlternateContent>"
        )
    )
    document.save(tmp_path / "ana.docx")
    assert read("ana.docx").people[0]["summary"] == "Ana Ruiz\n\n2019\tNurse\nTriage"


def test_two_peoples_files_never_share_an_id(read, tmp_path):
    assert read("cv.txt", "Cook").ids != read("cv.txt", "Nurse").ids
    assert read("cv.txt", "a@example.com Cook").ids == read("Resume (1).txt", "a@example.com Chef").ids
    (tmp_path / "pair").mkdir()
    (tmp_path / "pair/ana.md").write_text("Cook")
    (tmp_path / "pair/ana.txt").write_text("Nurse")
    found = read("pair")
    assert found.ids == ["ana"]
    assert "same id" in found.problems[""]


def test_a_file_that_cannot_be_read_says_why(read, tmp_path):
    pdf(tmp_path / "locked.pdf", "Cook", password="secret")
    pdf(tmp_path / "book.pdf", *["Cook"] * (limits.DOCUMENT_PAGES + 1))
    assert "password" in read("locked.pdf").problems[""]
    assert "201 pages" in read("book.pdf").problems[""]
    assert "damaged" in read("a.pdf", "not one").problems[""]
    assert "damaged" in read("a.docx", "not one").problems[""]
    assert "Save it as .docx" in read("a.doc", "x").problems[""]
    assert "200,000" in read("a.txt", "word " * 50_000).problems[""]


def test_a_pdf_that_takes_too_long_is_given_up(read, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_SECONDS", 0)
    pdf(tmp_path / "slow.pdf", "Cook")
    assert "takes over" in read("slow.pdf").problems[""]


@pytest.mark.long
def test_real_pdfs_give_the_words_of_their_published_text(read, shared_data):
    lines = (shared_data / "resumes/resumes.jsonl").read_text(encoding="utf-8").strip().split("\n")
    published = {row["id"]: row["summary"] for row in map(json.loads, lines)}
    found = read(shared_data / "resumes/pdf")
    assert len(found.people) == 24
    for person in found.people:
        # The published text has some stray single and double letters that the PDF's does not.
        words = set(re.findall("[a-z]{3,}", published[person["id"]]))
        assert words <= set(re.findall("[a-z]+", person["summary"]))
