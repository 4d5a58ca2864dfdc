import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from talentloop.serving.text.words import SPARE_ROWS, piece_rows, title_key, words


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("Entwickler (m/w/d)", "entwickler"),
        ("Entwickler*in", "entwickler"),
        ("Entwickler:innen", "entwickler"),
        ("Entwickler/-in", "entwickler"),
        ("Enfermero/a", "enfermero"),
        ("DISEÑADOR(A) Gráfico", "disenador grafico"),
        ("Ärztin", "arzt"),
        ("Bürokauffrau", "burokaufmann"),
        ("Softwareentwicklerin", "softwareentwickler"),
        ("Ingeniera técnica de carretera", "ingeniero tecnico de carretera"),
        ("ＪＡＶＡ开发", "java 开发"),
        ("Counsel/In-House", "counsel in house"),
        ("Marketing/E-Commerce Manager", "marketing e commerce manager"),
        ("Python/R Developer", "python r developer"),
    ],
)
def test_case_accents_and_marks_for_every_gender_do_not_change_a_title(written, plain):
    assert title_key(written) == plain


def test_c_cpp_and_csharp_are_three_words():
    assert words("C, C++ and C#") == ["c", "c++", "and", "c#"]


def test_chinese_is_read_as_overlapping_pairs():
    assert words("软件工程师，会") == ["软件", "件工", "工程", "程师", "会"]


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_every_word_has_a_row_even_with_no_vocabulary(text):
    assert all(0 <= piece_rows(word, {})[0] < SPARE_ROWS for word in words(text))
