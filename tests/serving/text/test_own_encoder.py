from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from talentloop.serving.text import own_encoder
from talentloop.serving.text.encoder import title_scores
from talentloop.serving.text.folder import WEIGHTS
from talentloop.serving.text.own_encoder import OwnEncoder

JOBS = ["software developer", "registered nurse", "truck driver", "accountant", "chef"]


@pytest.fixture(scope="module")
def encoder():
    return OwnEncoder()


def nearest(encoder, vector):
    return JOBS[title_scores(vector, encoder.titles(JOBS)).argmax()]


@pytest.mark.parametrize(
    "titles",
    [
        ["Sr. Backend Engineer (remote)", "ICU RN", "HGV driver - nights", "bookkeeper", "line cook"],
        ["Programmiererin", "Krankenpfleger", "Berufskraftfahrer (m/w/d)", "Bilanzbuchhalter", "Köchin"],
        ["programadora", "enfermero", "camionero", "contable", "cocinera"],
        ["软件工程师", "护士", "货车司机", "会计", "厨师"],
    ],
)
def test_a_title_finds_its_job_from_any_language(encoder, titles):
    assert [nearest(encoder, vector) for vector in encoder.titles(titles)] == JOBS


def test_passages_share_the_space_of_titles(encoder):
    texts = [
        "Summary: five years of Python, Java and REST APIs. Education: State University, May 2015.",
        "Versorgung von Patienten, Wundpflege und Gabe von Medikamenten auf der Station.",
        "Hauled freight across the country in a tractor trailer, with a clean CDL.",
        "Conciliaciones bancarias, balances y cierre contable mensual.",
        "负责厨房菜品烹饪和菜单设计",
    ]
    assert [nearest(encoder, vector) for vector in encoder.passages(texts)] == JOBS


@pytest.mark.parametrize("forms", [("Bauleiter", "Bauleiterin"), ("Arzt", "Ärztin"), ("abogado", "abogada")])
def test_masculine_and_feminine_forms_are_nearly_one_vector(encoder, forms):
    masculine, feminine = encoder.titles(forms)
    assert masculine @ feminine > 0.95


def test_an_unknown_word_matches_itself_better_than_another(encoder):
    one, same, other = encoder.titles(["бухгалтер", "Бухгалтер ", "водитель"])
    assert one @ same > 0.999 > one @ other


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.text(), max_size=4))
def test_rows_are_unit_length_or_zero_for_any_text(encoder, texts):
    for vectors in (encoder.titles(texts), encoder.passages(texts)):
        assert vectors.shape == (len(texts), encoder.dim)
        assert vectors.dtype == np.float32
        assert all(norm == 0 or abs(norm - 1) < 1e-5 for norm in np.linalg.norm(vectors, axis=1))


def test_a_text_without_words_is_zero(encoder):
    assert not encoder.titles(["", " - "]).any()
    assert not encoder.passages(["", "\n"]).any()


def test_a_vector_depends_on_neither_batch_nor_cache_nor_thread(encoder, monkeypatch):
    monkeypatch.setattr(own_encoder, "CACHED_TITLES", 3)
    titles = [f"{job} {number}" for number in range(40) for job in JOBS]
    small = OwnEncoder()
    with ThreadPoolExecutor(4) as pool:
        alone = np.concatenate(list(pool.map(lambda title: small.titles([title]), titles)))
    np.testing.assert_allclose(alone, encoder.titles(titles), atol=1e-5)
    assert len(small._titles) == 3


def test_changing_a_result_does_not_change_the_cache(encoder):
    encoder.titles(["welder"])[:] = 0
    assert encoder.titles(["welder"]).any()


def test_a_folder_of_another_kind_or_format_is_refused(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no encoder\.json"):
        OwnEncoder(tmp_path)
    (tmp_path / "encoder.json").write_text('{"format": 2}')
    with pytest.raises(ValueError, match="format 2"):
        OwnEncoder(tmp_path)


def test_the_shipped_weights_fit_their_budget():
    sizes = [path.stat().st_size for path in WEIGHTS.rglob("*") if path.is_file()]
    assert max(sizes) < 50e6
    assert sum(sizes) < 80e6
