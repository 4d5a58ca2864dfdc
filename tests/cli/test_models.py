from typer.testing import CliRunner

from talentloop.cli import app


def test_outcomes_of_a_misspelt_tenant_are_an_error_and_not_an_empty_table(http_server, tmp_path):
    empty = http_server(lambda _: (200, {"docs": [], "hits": {"hits": []}}))
    options = ["--home", str(tmp_path), "--set", f"opensearch.url={empty}", "--tenant", "nobody"]
    result = CliRunner().invoke(app, [*options, "models", "outcomes"])
    assert "no tenant `nobody`" in str(result.exception)
