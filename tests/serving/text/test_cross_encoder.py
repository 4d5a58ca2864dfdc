import numpy as np
import onnx
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from talentloop.serving.text.cross_encoder import CrossEncoder, phrase_encoder
from talentloop.serving.text.phrases import Phrases, phrase_inputs


@pytest.fixture(scope="module")
def l2():
    return CrossEncoder()


def test_a_text_is_read_as_titles_and_skills():
    assert Phrases.of("Manager, Sales; Clerk; CRM, Excel") == (("Manager, Sales", "Clerk"), ("CRM", "Excel"))


def test_an_earlier_title_with_a_comma_stays_one_title():
    person = Phrases(("Clerk", "Manager, Sales"), ("CRM",))
    roles = phrase_inputs(phrase_encoder(), [Phrases(("sales manager",))], [person])["profile_roles"]
    assert roles[0, :4].tolist() == [1, 2, 3, 0]


def test_a_title_is_explained_by_the_query_s_words_in_any_language():
    people = ["Nurse", "护士", "nurse recruiter", "welder; nurse", "welder; nurse, excel", ""]
    explained = phrase_inputs(phrase_encoder(), [Phrases.of("nurse")], list(map(Phrases.of, people)))[
        "explained"
    ][:, 0]
    assert explained[[0, 1, 3, 4, 5]] == pytest.approx([1, 1, 0.8, 0, 0])
    assert 0.2 < explained[2] < 0.8


@pytest.mark.parametrize("query", ["data engineer", "Dateningenieurin", "ingeniero de datos", "数据工程师"])
def test_the_same_job_beats_a_related_one_which_beats_another(l2, query):
    same, related, other = l2.score(query, ["ETL data engineer", "web developer", "florist"])
    assert same > related > other


def test_earlier_titles_and_skills_tell_two_consultants_apart(l2):
    people = [
        "consultant; tax accountant; auditor; ifrs, vat",
        "consultant; java developer; programmer; git, sql",
    ]
    assert l2.score("accountant", people).argmax() == 0
    assert l2.score("software engineer", people).argmax() == 1


def test_scores_lie_between_zero_and_one_whatever_the_batch(l2):
    people = [
        "",
        ";;,",
        "nurse",
        "a; " * 500,
        *(f"nurse {number}; midwife; triage, iv" for number in range(140)),
    ]
    together = l2.score("nurse; triage", people)
    np.testing.assert_allclose(together, [l2.score("nurse; triage", [one])[0] for one in people], atol=1e-5)
    assert ((together >= 0) & (together <= 1)).all()
    assert l2.score("", []).shape == (0,)
    assert np.isfinite(l2.score("", people[:3])).all()


def test_a_reranker_trained_on_another_encoder_is_refused(tmp_path):
    (tmp_path / "reranker.json").write_text('{"format": 1, "encoder": "abc"}')
    with pytest.raises(ValueError, match="encoder abc"):
        CrossEncoder(tmp_path)


def test_a_hugging_face_folder_gets_only_the_inputs_that_it_takes(tmp_path):
    tokenizer = Tokenizer(models.WordLevel({"[PAD]": 0, "yes": 1, "no": 2}, unk_token="no"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    counts_tokens = """
        <ir_version: 9, opset_import: ["" : 11]>
        count (int64[B, T] attention_mask) => (float[B, 1] logits) {
            mask = Cast<to = 1>(attention_mask)
            logits = ReduceSum<axes = [1]>(mask)
        }"""
    onnx.save(onnx.parser.parse_model(counts_tokens), tmp_path / "model.onnx")
    scores = CrossEncoder(tmp_path).score("yes", ["no", "no no"])
    np.testing.assert_allclose(scores, 1 / (1 + np.exp([-2, -3])), rtol=1e-5)
