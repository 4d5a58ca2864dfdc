import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from talentloop.serving.desk.spreadsheet import csv_lines


@given(st.lists(st.text("=+-@＝ \t\r\n;,\"'a1", max_size=8), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_no_cell_starts_a_formula_whichever_separator_the_spreadsheet_expects(cells, separator):
    text = csv_lines([["first", *cells]])
    for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator):
        assert not [cell for cell in row if cell.strip().startswith(tuple("=+-@＝"))]


def test_ordinary_text_and_numbers_are_left_as_they_are():
    assert (
        csv_lines([["Jean-Luc", "a@example.com", "C++; Go", -1.5, None]])
        == "Jean-Luc,a@example.com,C++; Go,-1.5,\r\n"
    )
