from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest
from docx.oxml import parse_xml
from docx.shared import Pt

from talentloop.infra.ats.resume_files import text_of
from talentloop.schemas.errors import InvalidInput


def text(document):
    file = BytesIO()
    document.save(file)
    return text_of(file.getvalue(), "cv.DOCX")


def with_row(*cells):
    document = docx.Document()
    for cell, lines in zip(document.add_table(1, len(cells)).rows[0].cells, cells, strict=True):
        cell.text = lines[0]
        for line in lines[1:]:
            cell.add_paragraph(line)
    return document


def test_a_word_file_gives_its_header_footer_tables_and_text_boxes_once():
    document = with_row(["2019"], ["Nurse", "Holm Clinic"])
    document.sections[0].header.paragraphs[0].text = "Ana Ruiz"
    document.sections[0].footer.paragraphs[0].text = "ACLS certified\tPage 1"
    box = "<w:txbxContent><w:p><w:r><w:t>Triage</w:t></w:r></w:p></w:txbxContent>"
    document.add_paragraph().add_run().element.append(
        parse_xml(
            '<m:AlternateContent xmlns:m="http://schemas.openxmlformats.org/markup-compatibility/2006" '
            'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
            f"<m:Choice>{box}</m:Choice><m:Fallback>{box}</m:Fallback></m:AlternateContent>"
        )
    )
    document.add_paragraph("Wound care", style="List Bullet")
    assert text(document) == "Ana Ruiz\n\n2019\tNurse\nHolm Clinic\nTriage\n• Wound care\n\nACLS certified"


@pytest.mark.parametrize("phone", ["13800138000", "030 / 1234567"])
def test_a_phone_number_in_the_header_is_no_page_number(phone):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = f"Ana Ruiz\t{phone}"
    document.sections[0].footer.paragraphs[0].text = "1 / 2"
    assert text(document) == f"Ana Ruiz\t{phone}"


def test_a_table_of_two_columns_is_read_column_by_column_with_the_name_first():
    document = with_row(["Skills", "Triage", "Dialysis", "Sutures"], ["", "Experience", "Nurse", "2019"])
    document.tables[0].cell(0, 1).paragraphs[0].add_run("Ana Ruiz").font.size = Pt(22)
    assert text(document).split() == "Ana Ruiz Skills Triage Dialysis Sutures Experience Nurse 2019".split()  # noqa: SIM905


def test_files_past_a_limit_or_of_another_kind_are_refused():
    bomb = BytesIO()
    with ZipFile(bomb, "w", ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * 11_000_000)
    for data, name, cause in [
        (bomb.getvalue(), "a.docx", "bytes unpacked"),
        (b"not one", "a.docx", "damaged"),
        (b"word " * 50_000, "a.txt", "200,000"),
        ("Müller".encode("cp1252"), "a.txt", "encoding"),
        (b"x", "a.exe", "Expected one of"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            text_of(data, name)
    assert text_of("Müller\r\n\r\n\r\nCerti\ufb01ed".encode("utf-16"), "a.txt") == "Müller\n\nCertified"
