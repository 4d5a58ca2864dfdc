import pytest

from talentloop.retrain.evaluation.judged import read_judged
from talentloop.schemas.errors import InvalidInput


@pytest.mark.parametrize(
    "text",
    [
        '{"text": "nurse", "relevant": {"a": 2, "b": 0.5}}\n\n{"job_id": "j", "relevant": ["c"]}\n',
        "query,job_id,candidate_id,grade\nnurse,,a,2\n,j,c,1\nnurse,,b,0.5\n",
        "\ufeffQuery; Job ID; Candidate ID; Grade\r\nnurse;;a;2\r\nnurse;;b;0,5\r\n;j;c;1\r\n;;;\r\n",
    ],
)
def test_lines_and_tables_say_the_same(tmp_path, text):
    (tmp_path / "file").write_bytes(text.encode())
    found = [(query.text, query.job_id, grades) for query, grades in read_judged(tmp_path / "file")]
    assert found == [("nurse", None, {"a": 2, "b": 0.5}), (None, "j", {"c": 1})]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ('{"text": "a", "relevant": ["a"]}\n{"text"', "line 2"),
        ('{"text": "a"}', "line 1"),
        ('{"txt": "a", "relevant": ["a"]}', "txt"),
        ("query,candidate_id,grade\nnurse,a,good", "line 2"),
        ("a,b", "header"),
        ("", "header"),
        ('{"text": "a", "relevant": {"a": 0}}', "0 queries"),
    ],
)
def test_a_file_that_cannot_be_read_whole_names_the_cause(tmp_path, text, why):
    (tmp_path / "file").write_text(text)
    with pytest.raises(InvalidInput, match=why):
        read_judged(tmp_path / "file")
