"""A team's own judged queries: a file of searches, each with the people who should be found."""

import csv
import io
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError

from talentloop.retrain.data.dataset import Floats
from talentloop.retrain.evaluation.evaluation import DEPTH
from talentloop.schemas.errors import InvalidInput, NotFound, reasons
from talentloop.schemas.scope import Scope
from talentloop.schemas.search import Query
from talentloop.serving.models.version import Model
from talentloop.serving.search.engine import Engine

MOST_QUERIES = 5000
LARGEST_BYTES = 50 * 2**20
RECALL_DEPTH = 100
_GRADES: TypeAdapter[dict[str, float]] = TypeAdapter(dict[str, Annotated[float, Field(ge=0, le=100)]])
_SHAPES = (
    'Each line is like {"text": "nurse", "relevant": {"c1": 3, "c2": 1}}, or the file is a table with the '
    "columns `query` (or `job_id`), `candidate_id` and `grade`."
)


class Judged(NamedTuple):
    query: Query
    grades: Mapping[str, float]
    """Anyone who is not named has 0."""


class Measured(NamedTuple):
    """For each query."""

    ndcg10: Floats
    recall100: Floats


def read_judged(path: Path) -> list[Judged]:
    """Any line that cannot be read is an error, since a figure for part of a file would mislead."""
    line, found = 0, []
    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise InvalidInput(f"it is over {LARGEST_BYTES // 2**20} MB")
        text = path.read_text(encoding="utf-8-sig")
        for line, asked in _lines(text) if text.lstrip().startswith("{") else _table(text):  # noqa: B007
            relevant = asked.pop("relevant", None)
            grades = dict.fromkeys(map(str, relevant), 1) if isinstance(relevant, list) else relevant
            found.append(Judged(Query.model_validate(asked), _GRADES.validate_python(grades)))
    except ValidationError as error:
        raise InvalidInput(f"{path}, line {line}: {reasons(error)}. {_SHAPES}") from None
    except (OSError, ValueError, csv.Error, InvalidInput) as error:
        raise InvalidInput(f"Cannot read the judged queries in {path}: {error}. {_SHAPES}") from None
    found = [each for each in found if any(each.grades.values())]
    if not 0 < len(found) <= MOST_QUERIES:
        raise InvalidInput(
            f"{path} has {len(found):,} queries with a relevant person; give 1 to {MOST_QUERIES:,}."
        )
    return found


async def measure(engine: Engine, scope: Scope, model: Model, judged: Sequence[Judged]) -> Measured:
    """Through the whole funnel, with no exploration and nothing logged."""
    figures, met = [], False
    for number, (query, grades) in enumerate(judged, 1):
        try:
            ids = (await engine.rank(query, scope, model)).cards.ids
        except (NotFound, InvalidInput) as error:
            raise InvalidInput(f"Judged query {number} cannot be searched. {error}") from None
        met = met or not grades.keys().isdisjoint(ids)
        gains = [grades.get(person, 0) for person in ids[:RECALL_DEPTH]]
        recall = np.count_nonzero(gains) / np.count_nonzero(list(grades.values()))
        figures.append((_dcg(gains) / _dcg(sorted(grades.values(), reverse=True)), recall))
    if not met:
        raise InvalidInput(
            "No judged query finds anyone whom it names. Check that the ids are candidates' ids."
        )
    return Measured(*np.array(figures).T)


def _dcg(gains: Sequence[float]) -> float:
    return float(sum(gain / np.log2(place + 2) for place, gain in enumerate(gains[:DEPTH])))


def _lines(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield number, {**json.loads(line)}
            except (ValueError, TypeError, RecursionError):
                raise InvalidInput(f"line {number} is not a JSON object") from None


def _table(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    text = text.lstrip()
    separator = max(",;\t", key=text.partition("\n")[0].count)
    reader = csv.DictReader(io.StringIO(text), delimiter=separator, skipinitialspace=True, restval="")
    reader.fieldnames = ["_".join(name.casefold().split()) for name in reader.fieldnames or ()]
    if "candidate_id" not in reader.fieldnames or {"query", "job_id"}.isdisjoint(reader.fieldnames):
        raise InvalidInput("its header lacks a column")
    queries: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    lines: dict[tuple[str, str], int] = {}
    for row in reader:
        if person := row["candidate_id"].strip():
            asked = row.get("query", "").strip(), row.get("job_id", "").strip()
            queries[asked][person] = row.get("grade", "1").strip().replace(",", ".")
            lines.setdefault(asked, reader.line_num)
    for (words, job_id), grades in queries.items():
        yield lines[words, job_id], {"text": words or None, "job_id": job_id or None, "relevant": grades}
