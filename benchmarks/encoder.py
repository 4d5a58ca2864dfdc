"""The shipped text models beyond title MAP: languages, gender, noisy titles, overlap with training, and speed.

    python benchmarks/encoder.py DATA [--only quality|speed]

DATA holds titles/, taxonomies/ and resumes/. Needs the `finetune` extra, for the models that are compared.
"""

import argparse
import csv
import json
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from sentence_transformers import SentenceTransformer

from talentloop.retrain.encoder import sources
from talentloop.serving.text.cross_encoder import CrossEncoder, phrase_encoder
from talentloop.serving.text.encoder import Vectors
from talentloop.serving.text.own_encoder import OwnEncoder
from talentloop.serving.text.words import title_key

BASELINE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PASSAGE_BASELINE = "sentence-transformers/all-MiniLM-L6-v2"
Encode = Callable[[list[str]], Vectors]


def table(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]


def title_set(data: Path, language: str) -> tuple[dict[str, str], dict[str, str], np.ndarray]:
    """Queries and corpus by id, and which pairs are relevant."""
    folder = data / "titles" / language
    queries, corpus = (dict(table(folder / name)[1:]) for name in ("queries", "corpus_elements"))
    pairs = {(query, title) for query, _, title, _ in table(folder / "qrels.tsv")}
    return queries, corpus, np.array([[(query, title) in pairs for title in corpus] for query in queries])


def mean_ap(relevant: np.ndarray, scores: np.ndarray) -> float:
    hits = np.take_along_axis(relevant, np.argsort(-scores, kind="stable"), axis=1)
    precisions = hits.cumsum(axis=1) / np.arange(1, hits.shape[1] + 1)
    return round(float(np.mean((precisions * hits).sum(axis=1) / hits.sum(axis=1))), 3)


def titles(data: Path, encode: Encode) -> dict[str, object]:
    """MAP on each half of the queries."""
    figures: dict[str, object] = {}
    for language in sources.LANGUAGES:
        queries, corpus, relevant = title_set(data, language)
        scores = encode([*queries.values()]) @ encode([*corpus.values()]).T
        figures[language] = {
            "consulted half": mean_ap(relevant[::2], scores[::2]),
            "other half": mean_ap(relevant[1::2], scores[1::2]),
        }
    return figures


def across_languages(data: Path, encode: Encode, both: Encode) -> dict[str, object]:
    """English queries against each corpus, judged by the labels of their translations.

    The sets do not say which query translates which, so they are paired one to one by `both` models together.
    """
    english = [*title_set(data, "en")[0].values()]
    figures: dict[str, object] = {}
    for language in sources.LANGUAGES[1:]:
        queries, corpus, relevant = title_set(data, language)
        asked, translations = linear_sum_assignment(
            both(english) @ both([*queries.values()]).T, maximize=True
        )
        figures[language] = mean_ap(
            relevant[translations], encode(english)[asked] @ encode([*corpus.values()]).T
        )
    return figures


def genders(data: Path, encode: Encode) -> dict[str, object]:
    """How much of the top 20 a query's two forms share. They are the two whose labels agree most."""
    figures: dict[str, object] = {}
    for language in ("de", "es"):
        queries, corpus, relevant = title_set(data, language)
        scores = encode([*queries.values()]) @ encode([*corpus.values()]).T
        labels = relevant.astype(np.float32)
        common, sizes = labels @ labels.T, labels.sum(axis=1)
        twins = (common / (sizes + sizes[:, None] - common) - np.eye(len(sizes))).argmax(axis=1)
        tops = [{*top} for top in np.argsort(-scores, kind="stable")[:, :20]]
        shared = [len(tops[a] & tops[b]) / 20 for a, b in enumerate(twins) if a < b and twins[b] == a]
        figures[language] = {"pairs": len(shared), "shared": np.mean(shared).round(3)}
    return figures


def vacancies(data: Path, encode: Encode) -> dict[str, object]:
    """Noisy vacancy titles against the preferred labels of all ESCO occupations."""
    with (data / "taxonomies" / "esco" / "occupations_en.csv").open(encoding="utf-8") as file:
        labels = {row["conceptUri"]: row["preferredLabel"] for row in csv.DictReader(file)}
    with (data / "titles" / "vacancy_titles_en.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["conceptUri"] in labels][::5]
    places = {uri: place for place, uri in enumerate(labels)}
    scores = encode([row["vacancyTitle"] for row in rows]) @ encode([*labels.values()]).T
    right = scores[np.arange(len(rows)), [places[row["conceptUri"]] for row in rows]]
    ranks = (scores >= right[:, None]).sum(axis=1)
    return {
        "titles": len(rows),
        "mrr": np.mean(1 / ranks).round(3),
        "recall@10": np.mean(ranks <= 10).round(3),
    }


def overlap(data: Path) -> dict[str, object]:
    """The share of each set's titles that stand, word for word, in the training sources."""
    known: dict[str, set[str]] = {"taxonomies": set(), "glossary": set()}
    for one in sources.occupations(data / "taxonomies") + sources.chinese_occupations(data / "taxonomies"):
        listed = (title for names in [*one.rows, one.unaligned] for each in names.values() for title in each)
        known["glossary" if one.source == "glossary" else "taxonomies"].update(map(title_key, listed))
    known["either"] = known["taxonomies"] | known["glossary"]
    figures: dict[str, object] = {}
    for language in sources.LANGUAGES:
        queries, corpus, _ = title_set(data, language)
        keys = {title_key(title) for title in [*queries.values(), *corpus.values()]}
        figures[language] = {name: round(len(keys & seen) / len(keys), 2) for name, seen in known.items()}
    return figures


def rate(work: Callable[[list[str]], object], texts: list[str]) -> float:
    """Texts per second of processor time, which other programs disturb less than the clock."""
    start = time.process_time()
    work(texts)
    return round(len(texts) / (time.process_time() - start), 1)


def speed(data: Path, baseline: SentenceTransformer) -> dict[str, object]:
    """One thread each. Our encoder starts with empty caches, and no text comes twice."""
    listed = [title for language in sources.LANGUAGES for title in title_set(data, language)[1].values()]
    distinct = list({title_key(title): title for title in listed}.values())
    with (data / "resumes" / "resumes.jsonl").open(encoding="utf-8") as file:
        resumes = [json.loads(line)["summary"] for line in file]
    passage_baseline, warm, l2 = (
        SentenceTransformer(PASSAGE_BASELINE, device="cpu"),
        OwnEncoder(),
        CrossEncoder(),
    )
    for model in (baseline, passage_baseline):
        model.encode(resumes[:2])
    warm.passages(resumes[:600])
    digests = [
        f"{'; '.join(distinct[n : n + 3])}; {', '.join(distinct[n + 3 : n + 9])}" for n in range(0, 900, 9)
    ]
    phrase_encoder().titles(["nurse"])
    return {
        "titles/s": {
            "ours": rate(OwnEncoder().titles, distinct),
            "baseline": rate(baseline.encode, distinct[::25]),
        },
        "resumes/s": {
            "ours": rate(OwnEncoder().passages, resumes),
            "ours, after 600 others": rate(warm.passages, resumes[600:]),
            "baseline": rate(passage_baseline.encode, resumes[::15]),
        },
        "l2 ms/100 pairs": {
            state: round(1e5 / rate(lambda texts: l2.score("data engineer; sql, python", texts), digests), 1)
            for state in ("900 unseen phrases", "phrases cached")
        },
    }


def main(data: Path, only: str | None) -> None:
    torch.set_num_threads(1)
    ours, baseline = OwnEncoder(), SentenceTransformer(BASELINE, device="cpu")
    if only != "quality":
        print(json.dumps({"speed": speed(data, baseline)}), flush=True)
    if only != "speed":
        print(json.dumps({"titles": titles(data, ours.titles), "overlap": overlap(data)}), flush=True)
        known: dict[str, Vectors] = {}

        def theirs(texts: list[str]) -> Vectors:
            if new := [text for text in dict.fromkeys(texts) if text not in known]:
                known.update(zip(new, baseline.encode(new, normalize_embeddings=True), strict=True))
            return np.array([known[text] for text in texts])

        def both(texts: list[str]) -> Vectors:
            return np.hstack([ours.titles(texts), theirs(texts)])

        for name, encode in (("ours", ours.titles), ("baseline", theirs)):
            figures = {
                "across languages": across_languages(data, encode, both),
                "genders": genders(data, encode),
                "vacancies": vacancies(data, encode),
            }
            print(json.dumps({name: figures}), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["quality", "speed"])
    arguments = parser.parse_args()
    main(arguments.data, arguments.only)
