import re
import shlex
import tomllib
from pathlib import Path

import pytest
import typer

from talentloop.cli import app
from talentloop.infra.settings import keys, load_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@every_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


@every_page
def test_settings_that_a_page_names_exist(page, tmp_path):
    tables = "|".join({key.partition(".")[0] for key in keys() if "." in key})
    named = set(re.findall(rf"`((?:{tables})\.(?!md`|py`|json`|sqlite`)[a-z0-9_]+)[` ]", page.read_text()))
    assert named <= set(keys())
    for block in blocks(page, "toml"):
        (tmp_path / "talentloop.toml").write_text(block)
        assert load_settings({"home": tmp_path}, {}).model_fields_set >= tomllib.loads(block).keys()


@every_page
def test_commands_that_a_page_shows_exist_with_their_flags(page):
    for line in re.findall(
        r"^talentloop (.*)", "".join(blocks(page, "sh")).replace("\\\n", ""), re.MULTILINE
    ):
        command = typer.main.get_command(app)
        for word in shlex.split(line.partition(" | ")[0], comments=True):
            command = getattr(command, "commands", {}).get(word, command)
            if word.startswith("--"):
                assert word in {flag for option in command.params for flag in option.opts} | {"--help"}, line
        assert not getattr(command, "commands", None) or "--help" in line, line


@every_page
def test_files_that_a_page_names_exist(page):
    folders = "schemas|infra|serving|streams|retrain|benchmarks|tests"
    named = re.findall(rf"`((?:{folders})/[\w/.-]+)`", page.read_text())
    assert [path for path in named if not (ROOT / path).exists()] == []
