import json
import re
from io import BytesIO

import pypdfium2
import pytest
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from talentloop.infra.ats.resume_files import limits, ocr, text_of
from talentloop.schemas.errors import InvalidInput

DUTY = "Planned the weekly routes of forty lorries across the north"


def pdf(*pages, **options):
    """A page is a list of (x, y from the top, text), perhaps followed by size, font and letter-spacing."""
    file = BytesIO()
    canvas = Canvas(file, pagesize=(600, 800), **options)
    for page in pages:
        for x, y, text, *style in page:
            size, font, spacing = *style, *(10, "Helvetica", 0)[len(style) :]
            canvas.setFont(font, size)
            canvas.drawString(x, 800 - y, text, charSpace=spacing)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def column(x, y, *texts, step=13):
    return [(x, y + at * step, text) for at, text in enumerate(texts)]


def lines(*pages):
    return [line for line in text_of(pdf(*pages), "cv.pdf").split("\n") if line]


def test_words_placed_one_by_one_keep_their_spaces():
    page, x = [], 50
    for word in ("Wrote", "Puppet", "modules", "daily"):
        page.append((x, 100, word))
        x += Canvas(BytesIO()).stringWidth(word, "Helvetica", 10) + 1.8
    assert lines(page) == ["Wrote Puppet modules daily"]


def test_lines_keep_their_ends_and_wide_gaps_become_tabs():
    page = [(50, 100, "Buyer"), (480, 100, "2019 - 2021"), (50, 111, "Holm Mills"), (50, 150, "Education")]
    assert text_of(pdf(page), "a.pdf") == "Buyer\t2019 - 2021\nHolm Mills\n\nEducation"


@pytest.mark.parametrize(
    ("first", "second", "word"),
    [
        ("Indexed logs in Elastic-", "search for a year", "Elasticsearch"),
        ("Built several Python-", "based tools", "Python-based"),
        ("Spoke at the Rhein-", "Main fair", "Rhein-Main"),
        ("Als Gesundheits-", "und Krankenpfleger", "Gesundheits- und"),
    ],
)
def test_a_hyphen_at_a_lines_end_goes_unless_it_is_the_words_own(first, second, word):
    assert word in lines(column(50, 100, first, second))[0]


def test_letter_spacing_and_accents_set_apart_are_undone():
    page = [(50, 60, "PASTRY CHEF", 10, "Helvetica", 4), (50, 90, "Dise˜no gr´afico, M¨unchen, Master´s")]
    assert lines(page) == ["PASTRY CHEF", "Diseño gráfico, München, Master's"]
    assert text_of(b"W O R K  H I S T O R Y\nGrades A B C", "a.txt") == "WORK HISTORY\nGrades A B C"


def test_the_largest_type_comes_first_and_on_one_line():
    page = [
        *column(40, 60, "Contact", "a@example.org", "Skills", "Excel"),
        (220, 60, "Ines", 24),
        (220, 88, "Halvor", 24),
    ]
    assert lines([*page, *column(220, 120, DUTY, DUTY, DUTY)])[0] == "Ines Halvor"


@pytest.mark.parametrize("by_rows", [False, True])
def test_a_sidebar_is_read_apart_in_whatever_order_it_was_drawn(by_rows):
    side = ["Skills", "Excel", "SAP", "Routing", "Languages", "Polish", "English", "Hobbies"]
    main = ["Experience", "Planner", *(f"{DUTY} {at}" for at in range(8))]
    page = column(40, 100, *side, step=17) + column(200, 100, *main)
    assert lines(sorted(page, key=lambda one: one[1]) if by_rows else page) == side + main


def test_a_job_that_runs_over_a_page_is_not_cut_by_the_sidebar_or_the_footer():
    def page(number):
        main = column(40, 100, *(f"{DUTY} {number}{at}" for at in "abcd"))
        return [
            *main,
            *column(430, 104, *(f"Side {number}{at}" for at in "abc")),
            (40, 780, "Private"),
            (500, 780, f"Page {number} of 2"),
        ]

    found = [line.split()[-1] for line in lines(page(1), page(2))]
    assert found == [
        "1a",
        "1b",
        "1c",
        "1d",
        "2a",
        "2b",
        "2c",
        "2d",
        "1a",
        "1b",
        "1c",
        "2a",
        "2b",
        "2c",
        "Private",
    ]


@pytest.mark.parametrize("x", [40, 500])
def test_dates_in_a_column_of_their_own_stay_beside_their_jobs(x):
    jobs = [one for at in range(3) for one in column(150, 100 + 50 * at, f"Clerk {at}", DUTY)]
    dates = [(x, 100 + 50 * at, f"201{at} - 201{at + 1}") for at in range(3)]
    found = [set(line.split("\t")) for line in lines(jobs + dates)[::2]]
    assert found == [{f"Clerk {at}", f"201{at} - 201{at + 1}"} for at in range(3)]


def test_a_table_cell_that_wraps_stays_whole():
    page = [*column(40, 100, "March 2019 -", "June 2021"), *column(150, 100, "Buyer", "Holm Mills")]
    assert lines(page) == ["March 2019 - June 2021\tBuyer", "Holm Mills"]


def test_a_name_that_wraps_at_its_hyphen_stays_whole():
    page = [(50, 50, "Ana Ortiz-", 24), (50, 78, "Brandt", 24), *column(50, 120, DUTY, DUTY, DUTY)]
    assert lines(page)[0] == "Ana Ortiz-Brandt"


def test_a_file_that_cannot_be_read_says_why(monkeypatch):
    page = [(50, 50, "Cook")]
    for data, cause in [
        (pdf(page, encrypt="secret"), "password"),
        (pdf(*[page] * (limits.PAGES + 1)), "201 pages"),
        (b"not one", "damaged"),
        (pdf([]), "has no text"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            text_of(data, "a.pdf")
    monkeypatch.setattr(limits, "SECONDS", -1)
    with pytest.raises(InvalidInput, match="takes over"):
        text_of(pdf(page), "a.pdf")


@pytest.fixture
def scans():
    page = [(50, 60, "Ines Halvor", 22), (50, 120, "Transport Planner", 12), (430, 120, "2019 - 2021", 12)]
    picture = pypdfium2.PdfDocument(pdf(page))[0].render(scale=2).to_pil().rotate(1, fillcolor="white")
    photo, scan = BytesIO(), BytesIO()
    picture.save(photo, "JPEG")
    canvas = Canvas(scan, pagesize=(600, 800))
    canvas.drawImage(ImageReader(picture), 0, 0, 600, 800)
    canvas.save()
    return {"a.jpg": photo.getvalue(), "a.pdf": scan.getvalue()}


def test_without_the_extra_a_scan_names_it(scans, monkeypatch):
    monkeypatch.setattr(ocr, "installed", lambda: False)
    for name, data in scans.items():
        with pytest.raises(InvalidInput, match="`ocr` extra"):
            text_of(data, name)


@pytest.mark.long
def test_a_crooked_scan_or_photo_is_read_in_order(scans):
    pytest.importorskip("rapidocr")
    for name, data in scans.items():
        assert re.fullmatch(r"Ines Halvor\n\nTransport Planner\t2019 ?- ?2021", text_of(data, name))


def test_real_pdfs_give_the_words_of_their_published_text(shared_data):
    rows = (shared_data / "resumes/resumes.jsonl").read_text(encoding="utf-8").strip().split("\n")
    published = {row["id"]: row["summary"] for row in map(json.loads, rows)}
    missing, count = [], 0
    for path in (shared_data / "resumes/pdf").iterdir():
        words = set(re.findall("[a-z]{3,}", published[path.stem]))
        missing += words - set(re.findall("[a-z]+", text_of(path.read_bytes(), path.name)))
        count += len(words)
    assert len(missing) < count / 200, missing
