"""The table in docs/titles.md, and how `titles match` grows with the corpus.

    python benchmarks/titles.py TITLES [--write]    print the table, or put it into the docs
    python benchmarks/titles.py TITLES --growth     time and memory at 25,000 to 200,000 titles
    python benchmarks/titles.py TITLES --unseen     MAP of the queries outside the glossary; needs TITLES/../taxonomies

TITLES holds TalentCLEF's sets as en/, de/, es/ and zh/, and vacancy_titles_en.csv. The table needs the
`finetune` extra, to export the baseline.
"""

import argparse
import csv
import os
import random
import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from talentloop.infra.settings import Settings
from talentloop.infra.settings.text import TextSettings
from talentloop.retrain.encoder import sources
from talentloop.retrain.encoder.sources import LANGUAGES
from talentloop.serving.text.load import load_encoder
from talentloop.serving.text.words import title_key
from talentloop.serving.titles.comparison import Labelled, compare
from talentloop.serving.titles.files import Titles
from talentloop.serving.titles.match import Method

DOCS = Path(__file__).parents[1] / "docs" / "titles.md"
BASELINE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PUBLISHED = {
    "JobBERT-v3, 278M parameters": (0.630, 0.456, 0.509, 0.585, 0.545),
    "LLM descriptions, text-embedding-3-large": (0.675, 0.474, 0.506, 0.604, 0.565),
    "The same with keywords at alpha 0.4, LLM reranking": (None, None, None, None, 0.575),
    "The task's winner, 560M parameters": (0.650, 0.501, 0.523, None, None),
}


def vacancies(folder: Path) -> Labelled:
    """300 of the noisy titles as queries and 4,000 others as the corpus; one ESCO occupation is relevant."""
    with (folder / "vacancy_titles_en.csv").open(encoding="utf-8", newline="") as file:
        rows = list({row["vacancyTitle"].lower(): row["conceptUri"] for row in csv.DictReader(file)}.items())
    random.Random(0).shuffle(rows)
    relevant: dict[str, dict[str, int]] = defaultdict(dict)
    for number, (_, occupation) in enumerate(rows[:4000]):
        relevant[occupation][str(number)] = 1
    asked = [row for row in rows[4000:] if len(relevant[row[1]]) >= 3][:300]
    queries, corpus = (
        Titles([str(n) for n in range(len(some))], [title for title, _ in some])
        for some in (asked, rows[:4000])
    )
    return Labelled("vacancies", queries, corpus, {str(n): relevant[job] for n, (_, job) in enumerate(asked)})


def table(folder: Path) -> str:
    sets, noisy = [Labelled.read(folder / language) for language in LANGUAGES], vacancies(folder)
    plain = Method(corpus_step=False)
    measured = {
        TextSettings(): {"**talentloop**": Method(), "talentloop, no corpus step": plain},
        TextSettings(encoder=BASELINE, int8=False): {f"Baseline: {BASELINE.partition('/')[2]}": plain},
    }
    rows = [["System", *LANGUAGES, "Mean MAP", "95% interval", "MAP@100", "Vacancies"], ["---"] * 9]
    for text, systems in measured.items():
        encoder = load_encoder(Settings(text=text))
        for row, other in zip(
            compare(sets, encoder, systems), compare([noisy], encoder, systems), strict=True
        ):
            maps = map(_figure, [*row.by_set.values(), row.map.mean])
            interval = f"{row.map.low:.3f} to {row.map.high:.3f}"
            rows.append([row.system, *maps, interval, _figure(row.map_at_100), _figure(other.map.mean)])
    rows += [[f"*Published:* {name}", *map(_figure, maps), "", "", ""] for name, maps in PUBLISHED.items()]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def unseen(data: Path) -> None:
    """The encoder learned from the glossary, so the queries that it does not list are the harder test."""
    listed = {
        title_key(title)
        for one in sources.occupations(data / "taxonomies")
        if one.source == "glossary"
        for names in [*one.rows, one.unaligned]
        for titles in names.values()
        for title in titles
    }
    sets = []
    for whole in (Labelled.read(data / "titles" / language) for language in LANGUAGES):
        rest = {key for key, title in zip(*whole.queries, strict=True) if title_key(title) not in listed}
        print(
            f"{whole.name}: {1 - len(rest) / len(whole.queries.ids):.0%} of the queries stand in the glossary"
        )
        sets.append(whole._replace(qrels={key: judged for key, judged in whole.qrels.items() if key in rest}))
    systems = {"with the corpus step": Method(), "without": Method(corpus_step=False)}
    for row in compare(sets, load_encoder(Settings()), systems):
        print(f"Mean MAP of the rest, {row.system}: {row.map}")


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def growth(folder: Path) -> None:
    """The whole command, for the English queries over distinct titles made of two real ones each."""
    real = Labelled.read(folder / "en").corpus.texts
    generator = random.Random(0)
    for size in (25_000, 50_000, 100_000, 200_000):
        with tempfile.TemporaryDirectory() as scratch:
            rows = (f"{n}\t{' '.join(generator.sample(real, 2))}\n" for n in range(size))
            Path(scratch, "corpus").write_text("c_id\tjobtitle\n" + "".join(rows), encoding="utf-8")
            command = [sys.executable, "-m", "talentloop", "titles", "match", str(folder / "en/queries")]
            command += [f"{scratch}/corpus", "--out", f"{scratch}/run", "--top", "100"]
            _, status, used = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
        if status:
            sys.exit("titles match failed")
        print(f"{size:,} titles: {used.ru_utime + used.ru_stime:.1f} CPU s, {used.ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("titles", type=Path)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--growth", action="store_true")
    parser.add_argument("--unseen", action="store_true")
    arguments = parser.parse_args()
    if arguments.growth:
        growth(arguments.titles)
    elif arguments.unseen:
        unseen(arguments.titles.parent)
    else:
        print(made := table(arguments.titles))
        if arguments.write:
            page = re.sub(r"(?m)^\| System .*\n(\|.*\n)*", made, DOCS.read_text(encoding="utf-8"), count=1)
            DOCS.write_text(page, encoding="utf-8")
