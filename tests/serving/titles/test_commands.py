import json

import pytest
from typer.testing import CliRunner

from talentloop.cli import app
from talentloop.schemas.errors import InvalidInput
from talentloop.serving.text.own_encoder import OwnEncoder
from talentloop.serving.titles.files import read_run

CORPUS = ["welder", "zorblad polisher", "quimp", "chef", "nurse", "nurse", ""]


@pytest.fixture
def talentloop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "queries").write_text("q_id\tjobtitle\nq1\tzorblat\nq2\tNurse\n")
    (tmp_path / "corpus_elements").write_text(
        "c_id\tjobtitle\n" + "".join(f"{n}\t{t}\n" for n, t in enumerate(CORPUS))
    )
    (tmp_path / "qrels.tsv").write_text("q1 0 2 1\nq1 0 3 1\nq2 0 4 1\nq2 0 5 1\n")

    def run(command, llm=None):
        flags = [f"--set=llm.{key}={value}" for key, value in (llm or {}).items()]
        return CliRunner().invoke(app, ["--home=home", *flags, *command.split()], catch_exceptions=False)

    return run


def test_a_run_holds_the_whole_corpus_scored_as_l1_scores_titles(talentloop, tmp_path):
    assert talentloop("titles match queries corpus_elements --out run").stdout == ""
    scores = read_run(tmp_path / "run")["q2"]
    wanted, welder = OwnEncoder().titles(["nurse", "welder"])
    assert scores["0"] == pytest.approx(wanted @ welder, abs=1e-5)
    assert ([*scores][:2], [*scores][-1], len(scores)) == (["5", "4"], "6", len(CORPUS))


def test_top_gives_the_start_of_the_whole_ranking(talentloop, tmp_path):
    talentloop("titles match queries corpus_elements --out all")
    talentloop("titles match queries corpus_elements --out few --top 1")
    assert read_run(tmp_path / "few") == {
        q: dict([*s.items()][:1]) for q, s in read_run(tmp_path / "all").items()
    }


def test_a_run_never_overwrites_its_input(talentloop):
    with pytest.raises(InvalidInput, match="one of the inputs"):
        talentloop("titles match queries corpus_elements --out queries")


def test_descriptions_find_what_titles_cannot_and_are_paid_for_once(talentloop, endpoint):
    talentloop("titles match queries corpus_elements --out plain")
    assert not endpoint.requests
    talentloop("titles match queries corpus_elements --out described", endpoint.llm)
    asked = len(endpoint.requests)
    talentloop("titles match queries corpus_elements --out described", endpoint.llm)
    assert len(endpoint.requests) == asked
    described = json.loads(talentloop("eval qrels.tsv plain described --json").stdout)["runs"][1]
    assert described["measures"]["MAP"] == {"mean": 1, "low": 1, "high": 1}
    assert described["gain_over_first"]["MAP"]["mean"] > 0


def test_with_the_llm_down_the_run_is_that_of_titles_alone_and_says_so(talentloop, endpoint, tmp_path):
    endpoint.fault = lambda question: (503, {}, {})
    talentloop("titles match queries corpus_elements --out plain")
    done = talentloop("titles match queries corpus_elements --out run --json", endpoint.llm)
    assert read_run(tmp_path / "run") == read_run(tmp_path / "plain")
    assert "503" in done.stderr
    assert json.loads(done.stdout)["llm"]["undescribed"] > 0


def test_one_command_compares_titles_descriptions_alphas_and_reranking(talentloop, endpoint):
    systems = json.loads(talentloop("titles compare . --json", endpoint.llm).stdout)["systems"]
    found = {row["system"]: row["map"]["mean"] for row in systems}
    assert len(found) == 9
    assert found["titles only"] < found["descriptions, alpha 0.4, reranked"] == 1
