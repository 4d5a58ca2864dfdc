"""Title lists, TREC runs and relevance judgements, as people save them."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from talentloop.schemas.errors import InvalidInput

Scores = dict[str, dict[str, float]]
"""By query, then by title id."""
Ranked = tuple[str, Sequence[str], Sequence[float]]
"""A query's id, and title ids with their scores, best first."""

SEPARATORS = "\t;,|"
HEADER_WITHIN = 30
RUN_TAG = "talentloop"
_ID = re.compile(r"(q|c|query|corpus|corpuselement|doc|job|title|jobtitle|candidate)?id")
_TITLE = re.compile(r"(job|vacancy|position)?titles?|text|query")


class Titles(NamedTuple):
    ids: list[str]
    texts: list[str]


def read_titles(path: Path) -> Titles:
    """Read `id, title` rows. Other columns may stand beside them, and notes above the header."""
    lines = _text(path).split("\n")
    separator, start, id_column, title_column, width = _layout(path, lines)
    found: dict[str, str] = {}
    for number, cells in _rows(lines, start, separator):
        if _columns(cells) == (id_column, title_column):
            continue  # the header again, where files were joined
        if any(cells[width:]):
            raise InvalidInput(
                f"{path}, line {number}: more than the {width} columns of the first row. "
                f"Put a title that contains {separator!r} in double quotes."
            )
        if len(cells) == 1 and not re.fullmatch(r"\S*\d\S*", cells[0]):
            raise InvalidInput(
                f"{path}, line {number}: expected an id and a title with {separator!r} between them, "
                f"found {cells[0][:40]!r}. Complete the row, or remove it."
            )
        cells += [""] * width
        id_, title = cells[id_column], " ".join(cells[title_column].split())
        if len(id_.split()) != 1:
            raise InvalidInput(
                f"{path}, line {number}: the id is {id_[:40]!r}, and a TREC run needs one without spaces. "
                f"Give each row an id and a title, separated by {separator!r}."
            )
        if found.setdefault(id_, title) != title:
            raise InvalidInput(f"{path}, line {number}: id {id_} already has another title. Make ids unique.")
    if not any(found.values()):
        raise InvalidInput(f"{path} holds no titles. Give each row an id and a title.")
    return Titles(list(map(_as_typed(found), found)), list(found.values()))


def _as_typed(ids: Iterable[str]) -> Callable[[str], str]:
    """Spreadsheets and data frames turn a column of whole numbers into 1.0, 2.0 and so on."""
    floats = all(re.fullmatch(r"\d+\.0", id_) for id_ in ids)
    return (lambda id_: id_[:-2]) if floats else str


def _layout(path: Path, lines: list[str]) -> tuple[str, int, int, int, int]:
    """The separator, the first line of data, the columns of the id and the title, and how many there are."""
    opening = {mark: list(_rows(lines[:HEADER_WITHIN], 0, mark)) for mark in SEPARATORS}
    for mark, rows in opening.items():
        for number, cells in rows:
            if columns := _columns(cells):
                return mark, number, *columns, len(cells)
    for mark, rows in opening.items():
        # Without a header that we know, only a numbered first row is surely data and not a header.
        pairs = rows and all(len(cells) > 1 and not any(cells[2:]) for _, cells in rows)
        if pairs and re.search(r"\d", rows[0][1][0]):
            return mark, 0, 0, 1, 2
    raise InvalidInput(
        f"{path} has no columns of ids and titles that can be told apart. Start it with a header that names "
        "them `id` (or `q_id`, `c_id`) and `jobtitle`, separated by a tab, a comma or a semicolon."
    )


def _columns(cells: list[str]) -> tuple[int, int] | None:
    if len(cells) < 2 or not any("id" in cell.lower() for cell in cells):
        return None
    names = [re.sub(r"[\W_]", "", cell).lower() for cell in cells]
    ids, titles = ([n for n, name in enumerate(names) if known.fullmatch(name)] for known in (_ID, _TITLE))
    return (ids[0], titles[0]) if len(ids) == len(titles) == 1 else None


def _rows(lines: list[str], start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Rows that hold anything, with the number of their last line. A stray quote swallows no other row."""
    at = start
    while at < len(lines):
        line, used = lines[at], 1
        cells = line.split(separator)
        if '"' in line:
            quoted = _quoted(lines[at : at + 1], separator)
            # A quoted cell may hold line breaks, unless the next line is plainly a row of its own.
            if not quoted and not re.match(
                rf"\S*\d\S*{re.escape(separator)}", "".join(lines[at + 1 : at + 2])
            ):
                quoted = _quoted(lines[at : at + 5], separator)
            cells, used = quoted or (cells, 1)
        at += used
        if any(map(str.isalnum, line)):
            yield at, [cell.strip() for cell in cells]


def _quoted(lines: list[str], separator: str) -> tuple[list[str], int] | None:
    text = io.StringIO("\n".join(line.rstrip(" ") for line in lines))
    reader = csv.reader(text, delimiter=separator, strict=True, skipinitialspace=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return None


def write_run(path: Path, rankings: Iterable[Ranked]) -> int:
    """Write a TREC run and count its lines. A failure leaves an earlier file as it was."""
    direct = path.exists() and not path.is_file()  # a pipe, or /dev/stdout
    draft = path if direct else path.resolve().with_name(f".{path.name}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    count = 0
    try:
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            for query, ids, scores in rankings:
                rows = enumerate(zip(ids, scores, strict=True), 1)
                file.writelines(
                    f"{query} Q0 {id_} {rank} {score:.7f} {RUN_TAG}\n" for rank, (id_, score) in rows
                )
                count += len(ids)
        if not direct:
            draft.replace(path.resolve())
    finally:
        if not direct:
            draft.unlink(missing_ok=True)
    return count


def read_run(path: Path) -> Scores:
    return _trec(path, "query Q0 id rank score tag", {6: (2, 4), 5: (2, 4)})


def read_qrels(path: Path) -> dict[str, dict[str, int]]:
    grades = _trec(path, "query 0 id relevance", {4: (2, 3), 3: (1, 2)})
    if any(grade % 1 or abs(grade) > 1000 for judged in grades.values() for grade in judged.values()):
        raise InvalidInput(
            f"{path} has a relevance that is no whole number up to 1,000. Use 0, 1, 2 and so on."
        )
    return {query: {id_: int(grade) for id_, grade in judged.items()} for query, judged in grades.items()}


def _trec(path: Path, form: str, shapes: dict[int, tuple[int, int]]) -> Scores:
    """Other lines above the data are a header or notes. The first row fixes the columns."""
    found: Scores = {}
    for number, line in enumerate(io.StringIO(_text(path)), 1):
        cells = line.split()
        if len(cells) not in shapes or not cells[1][-1].isalnum() or '"' in line:
            cells = re.findall(r'[^\s;|"]+' if ";" in line else r'[^\s,|"]+', line)
        try:
            id_column, value_column = shapes[len(cells)]
            value = float(cells[value_column].replace(",", "."))
        except (KeyError, ValueError):
            if not any(map(str.isalnum, line)) or (
                not found and number <= HEADER_WITHIN and not cells[0][-1].isdigit()
            ):
                continue
            value = math.nan
        if not math.isfinite(value):
            raise InvalidInput(f"{path}, line {number}: expected `{form}`, found {line.strip()[:60]!r}.")
        if not found:
            shapes = {len(cells): shapes[len(cells)]}
        if found.setdefault(cells[0], {}).setdefault(cells[id_column], value) != value:
            raise InvalidInput(
                f"{path}, line {number}: query {cells[0]} has {cells[id_column]} twice, with different "
                "values. Keep one."
            )
    if not found:
        raise InvalidInput(
            f"{path} has no lines of the form `{form}`. Check the file and the argument order."
        )
    query_id, title_id = _as_typed(found), _as_typed(id_ for listed in found.values() for id_ in listed)
    return {query_id(q): {title_id(id_): v for id_, v in listed.items()} for q, listed in found.items()}


def _text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InvalidInput(f"{path} is not UTF-8 text. Save it as UTF-8 (in a spreadsheet: CSV UTF-8).")
    return text
