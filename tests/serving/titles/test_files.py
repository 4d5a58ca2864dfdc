import csv

import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from talentloop.schemas.errors import InvalidInput
from talentloop.serving.titles.files import Titles, read_qrels, read_run, read_titles, write_run


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "file").write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "file"

    return save


@pytest.mark.parametrize(
    "text",
    [
        "c_id\tjobtitle\n1\tNA\n02\tDirector, Sales\n",
        '\ufeffC_ID,Job Title\r\n1,NA\r\n02,"Director, Sales"\r\n,\r\n',
        "Our titles, March\n\nid;title;notes\n1;NA;\n\n02;Director, Sales;new\n",
        "jobtitle\tq_id\nNA\t1\n Director,  Sales \t02",
        "1\tNA\n02\tDirector, Sales\n",
        'id,title\n1,NA\nid,title\n1,NA\n02,"Director,\nSales"\n',
        "```\nid|title\n--|--\n1|NA\n02|Director, Sales\n```\n",
    ],
)
def test_titles_read_alike_however_they_were_saved(saved, text):
    assert read_titles(saved(text)) == Titles(["1", "02"], ["NA", "Director, Sales"])


def test_a_stray_quote_swallows_no_other_row(saved):
    found = read_titles(saved('id\ttitle\n1\t"Lead cook\n2\tfitter 5"\n3\t"Top" seller\n'))
    assert found.texts == ['"Lead cook', 'fitter 5"', '"Top" seller']


def test_ids_that_became_floats_are_whole_again_but_versions_stay(saved):
    assert read_titles(saved("id,title\n1.0,cook\n2.0,nurse")).ids == ["1", "2"]
    assert read_titles(saved("id,title\n1.0,cook\n1.1,nurse")).ids == ["1.0", "1.1"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,title\n1,Director, Sales\n", "line 2: more than the 2 columns"),
        ("id\ttitle\n1\tcook\n1\tnurse\n", "line 3: id 1 already"),
        ("id\ttitle\nno 1\tcook\n", "without spaces"),
        ("id\ttitle\n1\tcook\nnurse\n", "line 3: expected an id and a title"),
        ("id\ttitle\n", "holds no titles"),
        ("cook\nnurse\n", "header"),
        ("id\ttitle\n1\tBäcker".encode("cp1252"), "not UTF-8"),
    ],
)
def test_an_ambiguous_list_is_refused_with_its_cause(saved, text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_titles(saved(text))


@examples(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.text('ab1ü工,;|"\t ', min_size=1).map(lambda t: f"x{t}"), min_size=1), st.sampled_from("\t,;")
)
def test_whatever_a_csv_writer_saves_is_read_back(tmp_path_factory, titles, separator):
    path = tmp_path_factory.getbasetemp() / "titles.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("id", "title"), *enumerate(titles)])
    assert read_titles(path).texts == [" ".join(title.split()) for title in titles]


@pytest.mark.parametrize(
    "text",
    [
        "q1 0 a 1\nq1 0 b 0\n",
        "Judged in March\nquery,iter,doc,rel\nq1, 0, a, 1\n\nq1, 0, b, 0",
        '"q1";"a";1,0\nq1;b;0',
    ],
)
def test_judgements_read_alike_however_they_were_saved(saved, text):
    assert read_qrels(saved(text)) == {"q1": {"a": 1, "b": 0}}


@pytest.mark.parametrize("line", ["1 Q0 b 2 nan x", "1 Q0 b 2", "1 Q0 a 2 0.1 x", "one Q0 b 2 high x"])
def test_a_bad_line_in_a_run_is_named(saved, line):
    with pytest.raises(InvalidInput, match="line 2"):
        read_run(saved(f"1 Q0 a 1 0.5 x\n{line}\n"))


def test_a_failed_run_leaves_the_earlier_one(tmp_path):
    def failing():
        yield "1", ["b"], [0.1]
        raise RuntimeError

    write_run(tmp_path / "run", [("1", ["a"], [0.5])])
    with pytest.raises(RuntimeError):
        write_run(tmp_path / "run", failing())
    assert [read_run(path) for path in tmp_path.iterdir()] == [{"1": {"a": 0.5}}]
