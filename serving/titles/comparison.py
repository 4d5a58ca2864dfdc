"""Every way to match titles, scored on the same labelled sets."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from talentloop.infra.settings.text import LlmSettings
from talentloop.schemas.errors import InvalidInput
from talentloop.serving.text.encoder import Encoder
from talentloop.serving.titles.evaluation import Estimate, Qrels, Values, estimate, per_query
from talentloop.serving.titles.files import Titles, read_qrels, read_titles
from talentloop.serving.titles.match import Helper, Matcher, Method

ALPHAS = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
MEASURES = ("MAP", "MAP@100")
FILES = ("queries", "corpus_elements", "qrels.tsv")


class Labelled(NamedTuple):
    name: str
    queries: Titles
    corpus: Titles
    qrels: Qrels

    @classmethod
    def read(cls, folder: Path) -> Self:
        queries, corpus, qrels = (folder / name for name in FILES)
        return cls(folder.resolve().name, read_titles(queries), read_titles(corpus), read_qrels(qrels))


class Row(NamedTuple):
    system: str
    by_set: dict[str, float]
    """MAP."""
    map: Estimate
    map_at_100: float


def labelled_sets(folders: Sequence[Path]) -> list[Labelled]:
    """Each folder is a set in TalentCLEF's layout, or holds several."""
    sets: list[Labelled] = []
    for folder in folders:
        found = (
            [folder]
            if (folder / FILES[0]).exists()
            else sorted(p.parent for p in folder.glob(f"*/{FILES[0]}"))
        )
        if not found:
            raise InvalidInput(f"{folder} holds no labelled set. Name a folder with {', '.join(FILES)}.")
        for path in found:
            one = Labelled.read(path)
            sets.append(one._replace(name=str(path)) if any(one.name == s.name for s in sets) else one)
    return sets


def methods(llm: LlmSettings | None) -> dict[str, Method]:
    found = {"titles only": Method(corpus_step=False), "titles, corpus step": Method()}
    if llm:
        found |= {f"descriptions, alpha {a:g}": Method(alpha=a) for a in sorted({*ALPHAS, llm.alpha})}
        found[f"descriptions, alpha {llm.alpha:g}, reranked"] = Method(alpha=llm.alpha, rerank=llm.rerank)
    return found


def compare(
    sets: Sequence[Labelled], encoder: Encoder, systems: dict[str, Method], helper: Helper | None = None
) -> list[Row]:
    values: dict[str, list[dict[str, Values]]] = {system: [] for system in systems}
    for one in sets:
        matcher = Matcher(one.queries, one.corpus, encoder, helper)
        for system, method in systems.items():
            run = {query: dict(zip(ids, scores, strict=True)) for query, ids, scores in matcher.rank(method)}
            values[system].append(per_query(one.qrels, run, MEASURES))
    return [
        Row(
            system,
            {one.name: float(scores["MAP"].mean()) for one, scores in zip(sets, found, strict=True)},
            estimate(*(scores["MAP"] for scores in found)),
            sum(float(scores["MAP@100"].mean()) for scores in found) / len(found),
        )
        for system, found in values.items()
    ]
