"""Fits the weights with which L2 settles near misses, and prints them for `rank/settling.py`. Needs no service.

    python benchmarks/qualified_fit.py DATA

It reads only the `tuning` reqs of `qualified.jsonl`, and only the résumés whose id ends in an even digit.
"""

import json
import sys
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from funnel import resumes
from numpy.typing import NDArray
from qualified import asked, is_even, parts
from scipy.optimize import minimize

from talentloop.schemas.search import Query
from talentloop.serving.language.profile import read
from talentloop.serving.profiles.index_document import cards_of
from talentloop.serving.search.query.interpret import Sources, interpret
from talentloop.serving.search.rank import judge, settling, stages
from talentloop.serving.text.cross_encoder import phrase_encoder

FINALISTS = 50
DECAY = 0.1
NEVER_SURE = 0.02
"""Labels disagree with the rules now and then, and one such person must not cost without bound."""
Lesson = tuple[list[settling.Doubt], NDArray[np.bool_]]


def lessons(data: Path) -> list[Lesson]:
    now, encoder = datetime.now(UTC), phrase_encoder()
    people = [one for one in resumes(data / "resumes", 1)[0] if is_even(one.id)]
    parsed = [read(one, now.date()) for one in people]
    cards = cards_of(encoder, list(zip(people, range(len(people)), parsed, strict=True)), now)
    found = []
    for form, reqs in asked(parts(data)["tuning"]):
        for req in reqs:
            query = Query.model_validate({"text" if form == "sentence" else form: req[form]})
            intent = interpret(Sources(query), encoder)
            judged = stages.unretrieved(intent, cards, now, judge.phrase_columns(intent, parsed)).retrieval
            rows = cards.best_first(judged["cosine"], judged["tier"])[:FINALISTS]
            finalists, verdicts = cards.take(rows), {name: column[rows] for name, column in judged.items()}
            doubts = list(settling.doubts(intent, finalists, verdicts))
            found.append((doubts, np.isin(finalists.ids, req["qualified"])))
    return found


def fitted(taught: list[Lesson]) -> settling.Weights:
    names = list(
        dict.fromkeys((one.sort, sign) for doubts, _ in taught for one in doubts for sign in one.signs)
    )

    def weights(values: list[float]) -> settling.Weights:
        found: dict[settling.Sort, dict[str, float]] = {}
        for (sort, sign), value in zip(names, values, strict=True):
            found.setdefault(sort, {})[sign] = value
        return found

    def loss(values: NDArray[np.float64]) -> float:
        total, tried = DECAY * values @ values / 2, weights(values.tolist())
        for doubts, qualified in taught:
            surprise = settling.surprise(doubts, tried) + NEVER_SURE
            total += surprise[qualified].sum() - np.log1p(-np.exp(-surprise[~qualified])).sum()
        return float(total)

    bounds = [(0.1 if sort == "sure" else None, None) for sort, _ in names]
    best = minimize(loss, np.ones(len(names)), bounds=bounds, options={"eps": 1e-3})  # cosines are 32-bit
    return weights(best.x.round(1).tolist())


if __name__ == "__main__":
    print(json.dumps(fitted(lessons(Path(sys.argv[1])))))
