import csv
import gzip
import io
import unicodedata
import zipfile
from datetime import date

import openpyxl
import pytest
import xlwt
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from talentloop.infra.ats.importers import limits, values
from talentloop.schemas.errors import InvalidInput

ANA = {
    "id": "7",
    "name": "Ana Ruíz",
    "title": "Nurse",
    "skills": ["ICU", "Care (adult, child)"],
    "years_experience": 6.5,
    "location": {"city": "Köln"},
    "last_active": "2024-03-25T00:00:00Z",
}
HEADER = "Candidate ID,First Name,Last Name,Current Title,Skills,Years of Experience,City,Last Activity"
ROW = '7,Ana,Ruíz,Nurse,"ICU, Care (adult, child)",6.5,Köln,2024-03-25'
CLEAN = f"{HEADER}\n{ROW}\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        unicodedata.normalize("NFD", CLEAN).replace(" ", "\xa0"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode("utf-16"),
        f"sep=,\nCandidates, March\n\n{HEADER.upper()},\n\n{ROW},\n,,,\n{HEADER.upper()},\nTotal,,,,,6.5\nPage 1 of 1",
        f'{HEADER}\n7.0, Ana , Ruíz,Nurse, "ICU, Care (adult, child)" ,6.5E+00,Köln,45376\n```',
        "Bewerber-Nr.;Vorname;Name;Berufsbezeichnung;FAEHIGKEITEN;Berufserfahrung;Wohnort;Letzte Aktivität\n"
        "7;Ana;Ruíz;Nurse;ICU, Care (adult, child);6,5 Jahre;Köln;25.03.2024",
        "ID|Nombre|Apellidos|Puesto actual|Habilidades|Años de experiencia|Ciudad|Última actividad\n"
        "7|Ana|Ruíz|Nurse|ICU; Care (adult, child)|6 años y 6 meses|Köln|25/03/2024",
        "候选人编号\t姓名\t当前职位\t技能\t工作年限\t所在城市\t最近活跃\n"
        "7\tAna Ruíz\tNurse\tICU、Care (adult, child)\t６.５年\tKöln\t2024年3月25日",
        "id,name,title,skill 1,skill_2,years_experience,location.city,last_active,clearance\n"
        "7,Ana Ruíz,Nurse,['ICU'],\"Care (adult, child)\",6.5,Köln,1711324800,None",
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(read, content):
    found = read("people.CSV", content)
    assert (found.people, found.problems) == ([ANA], {})


def test_a_packed_table_and_one_saved_as_text_are_tables(read):
    assert read("people.csv.gz", gzip.compress(CLEAN.encode())).people == [ANA]
    assert read("people.txt", CLEAN.encode("utf-16")).people == [ANA]


def test_another_encoding_spoils_only_its_rows_and_names_the_option(read):
    content = f"{CLEAN}8,Bo,Li\n".encode("cp1252")
    found = read("people.csv", content)
    assert found.ids == ["8"]
    assert "--encoding cp1252" in found.problems["line 2"]
    assert read("people.csv", content, encoding="cp1252").people[0] == ANA


def test_each_bad_row_has_its_line_and_cause_and_the_rest_go_on(read):
    found = read(
        "people.csv",
        'id,summary,years\n1,"two\nlines",3\n2,a,lots\n,b,1\n4,c,d,5\n5,"open,1\n6,e,1\n7,"f",99\n1.2E+11,g,1\n9,h,2',
    )
    assert found.ids == ["1", "6", "9"]
    causes = [
        'years: found "lots"',
        "has no id",
        "has 4 cells",
        "not closed",
        "less than or equal",
        "rounded",
    ]
    assert list(found.problems) == ["line 4", "line 5", "line 6", "line 7", "line 9", "line 10"]
    assert all(cause in problem for cause, problem in zip(causes, found.problems.values(), strict=True))


def test_the_lines_of_a_broken_resume_cell_become_no_people(read):
    found = read("people.csv", 'id,title,resume\n1,Cook,"Skills\nPython, SQL\nThe "best" cook"\n2,Nurse,x\n')
    assert found.ids == ["2"]


def test_an_ambiguous_date_takes_its_order_from_the_file_or_the_user(read):
    alone = "id,last active\n1,01/02/2024\n"
    assert "--dates" in read("a.csv", alone).problems["line 2"]
    assert read("a.csv", alone, dates="mdy").people[0]["last_active"].startswith("2024-01-02")
    assert read("a.csv", f"{alone}2,25/02/2024\n").people[0]["last_active"].startswith("2024-02-01")
    assert read("a.csv", f"{alone}2,25/02/2024\n3,02/25/2024\n").ids == ["2", "3"]


def test_unknown_columns_are_named_and_kept_only_as_attributes(read):
    content = "Ref,id,Gender,Desk,Empty,Trade\nr1,9,f,North,,Welder\n"
    found = read("a.csv", content)
    assert found.people == [{"id": "9"}]
    assert found.left_out == {f'column "{name}"' for name in ("Ref", "Gender", "Desk", "Trade")}
    mapping = {"ref": "id", "Trade": "title", "Gender": "skip", "*": "attributes"}
    mapped = read("a.csv", content, mapping=mapping)
    assert mapped.people == [{"id": "r1", "title": "Welder", "attributes": {"id": "9", "Desk": "North"}}]
    with pytest.raises(InvalidInput, match="Choose from"):
        read("a.csv", content, mapping={"Trade": "trade"})


def test_without_an_id_column_the_email_gives_one_that_hides_it(read):
    first = read("a.csv", "Name,E-Mail\nAna,Ana@example.com\n")
    assert first.ids == read("b.csv", "email,title\nana@example.com ,Nurse\n").ids
    assert "ana" not in first.ids[0]
    assert '--map "COLUMN=id"' in read("c.csv", "Name,Title\nAna,Nurse\n").problems[""]


def test_the_vacancy_never_stands_in_for_a_missing_title(read):
    found = read("a.csv", "Position,Current Title,ID,Candidate ID\nPilot,,70,7\n")
    assert (found.people, found.left_out) == ([{"id": "7"}], {'column "Position"', 'column "ID"'})


def test_words_that_mean_two_things_get_the_right_one(read):
    (person,) = read("a.csv", "id,title,last name,country,work permit,tags\n1,Dr.,Null,NA,No,n/a\n").people
    assert person == {"id": "1", "name": "Null", "location": {"country": "NA"}}
    assert "which ones" in read("a.csv", "id,clearance\n1,Yes\n").problems["line 2"]


@pytest.mark.parametrize(
    ("text", "years"), [("1.234", 1.234), ("5+ yrs", 5), ("3-5年", 3), ("6 months", 0.5)]
)
def test_years_are_read_as_people_write_them(text, years):
    assert values.years(text) == years


def test_a_row_over_the_limit_is_refused_alone(read, monkeypatch):
    monkeypatch.setattr(limits, "ROW_CHARACTERS", 200_000)
    found = read("a.csv", f"id,summary\n1,{'x' * 500_000}\n2,y\n")
    assert (found.ids, list(found.problems)) == (["2"], ["line 2"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text('ab ,;\t|"\n', max_size=20), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_any_text_survives_a_well_formed_file(read, texts, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([["id", "summary"], *enumerate(f"<{t}>" for t in texts)])
    assert [person["summary"] for person in read("a.csv", file.getvalue()).people] == [
        f"<{t}>" for t in texts
    ]


CELLS = [7, "Ana", "Ruíz", "Nurse", "ICU, Care (adult, child)", 6.5, "Köln", date(2024, 3, 25)]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_a_workbook_reads_like_its_csv(read, tmp_path):
    workbook(
        tmp_path / "a.xlsx",
        Cover=[["Report"]],
        People=[["Export"], [], HEADER.split(","), CELLS, [8, *"abcde"]],
    )
    found = read("a.xlsx")
    assert (found.people, list(found.problems)) == ([ANA], ["People row 5"])
    assert found.left_out == {'a.xlsx, sheet "Cover"'}


def test_an_old_workbook_does_too(read, tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("People")
    for column, (name, value) in enumerate(zip(HEADER.split(","), CELLS, strict=True)):
        sheet.write(0, column, name)
        sheet.write(1, column, value, xlwt.easyxf(num_format_str="D-MMM-YY" if column == 7 else "General"))
    book.save(tmp_path / "a.xls")
    assert read("a.xls").people == [ANA]


def test_a_sheet_of_jobs_is_not_taken_for_people(read, tmp_path):
    workbook(tmp_path / "a.xlsx", People=[HEADER.split(","), CELLS], Jobs=[["ID", "Title"], [1, "Cook"]])
    assert (read("a.xlsx").people, read("a.xlsx").left_out) == ([ANA], {'a.xlsx, sheet "Jobs"'})
    assert read("a.xlsx", kind="jobs").jobs == [{"id": "1", "title": "Cook"}]
    assert "--jobs" in read("a.xlsx", sheet="Jobs").problems[""]


def test_sheets_with_different_columns_need_a_choice(read, tmp_path):
    workbook(tmp_path / "a.xlsx", People=[HEADER.split(","), CELLS], More=[["ID", "Skills"], [1, "SQL"]])
    assert "--sheet" in read("a.xlsx").problems[""]
    assert read("a.xlsx", sheet="People").people == [ANA]


def test_an_id_keeps_the_zeros_that_its_cell_shows(read, tmp_path):
    book = workbook(tmp_path / "a.xlsx", People=[["id", "title"], [7, "Cook"]])
    book["People"]["A2"].number_format = "00000"
    book.save(tmp_path / "a.xlsx")
    assert read("a.xlsx").ids == ["00007"]


@pytest.mark.parametrize("name", ["bomb.xlsx", "bomb.docx"])
def test_a_zip_bomb_is_refused_unopened(read, tmp_path, name):
    with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big.xml", b" " * 30_000_000)
    assert "30,000,000 bytes unpacked" in read(name).problems[""]
