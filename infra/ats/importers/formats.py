"""Finds the files, and the reader for each."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import get_args

from talentloop.infra.ats import resume_files
from talentloop.infra.ats.importers import csv_files, json_files, limits, workbooks
from talentloop.infra.ats.importers.naming import file_id
from talentloop.infra.ats.importers.source import Kind, Row, Source
from talentloop.schemas.errors import InvalidInput

_LITTER = ("thumbs.db", "desktop.ini", "__macosx")
_NOT_RECORDS = ("readme", "license", "licence")
_PORTRAIT = re.compile(r"photo|foto|portrait|avatar|headshot|logo|bild|照片|头像", re.IGNORECASE)
_CONVERT = dict.fromkeys((".doc", ".rtf", ".odt", ".pages", ".html", ".htm"), "Save it as .docx or .pdf")
_CONVERT |= dict.fromkeys((".ods", ".numbers", ".xlsb"), "Save it as .xlsx or .csv")
_CONVERT |= dict.fromkeys((".zip", ".7z", ".rar", ".tar"), "Unpack it, and import the folder")


def files_in(folder: Path) -> Iterator[Path]:
    """In a fixed order, without hidden files and Office's lock files. Links to folders are not followed."""
    with os.scandir(folder) as entries:
        listed = sorted((entry.name, entry.is_dir(follow_symlinks=False)) for entry in entries)
    for name, is_folder in listed:
        if not name.startswith((".", "~$")) and name.lower() not in _LITTER:
            yield from files_in(folder / name) if is_folder else [folder / name]


def extension(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def may_hold_records(path: Path) -> bool:
    """For a file in a folder. One that only needs converting counts, so that it is reported as a problem."""
    if extension(path) in resume_files.IMAGES:
        return not why_not(path)
    return extension(path) in _READERS | _CONVERT and path.stem.lower() not in _NOT_RECORDS


def why_not(path: Path) -> str:
    """Why an image in a folder is not taken for a résumé."""
    if extension(path) not in resume_files.IMAGES:
        return ""
    if _PORTRAIT.search(path.stem) or any(path.with_suffix(other).exists() for other in (".pdf", ".docx")):
        return ", which seems to be a portrait"
    return "" if find_spec("rapidocr") else ", which needs the `ocr` extra"


def is_slow(path: Path) -> bool:
    return path.suffix.lower() in (".pdf", ".docx", *resume_files.IMAGES)


def holds_rows(source: Source) -> bool:
    """Whether it is a table or JSON, and no single document."""
    reader = _READERS.get(extension(source.path), _document)
    return _is_table(source) if reader is _text else reader is not _document


def rows(source: Source) -> Iterator[Row]:
    """A file that cannot be read, or read further, ends with one bad row."""
    suffix = extension(source.path)
    try:
        if suffix not in _READERS:
            remedy = _CONVERT.get(suffix) or f"Expected one of: {' '.join(_READERS)}"
            raise InvalidInput(f"is not in a format that can be imported. {remedy}")
        if not source.path.is_file():
            raise InvalidInput("is not a regular file")
        yield from _READERS[suffix](source)
    except InvalidInput as error:
        yield Row("", error)
    except OSError as error:
        yield Row("", InvalidInput(f"cannot be read: {error.strerror or error}"))
    except ModuleNotFoundError:
        raise
    except UnicodeError:
        yield Row("", InvalidInput("is not in the expected encoding. Save it as UTF-8, or pass --encoding"))
    except Exception as error:
        # The libraries for these formats raise nearly anything on a damaged file.
        cause = f"cannot be read as {suffix} ({type(error).__name__})"
        yield Row("", InvalidInput(f"{cause}. It may be damaged, locked by a password, or in another format"))


def _document(source: Source) -> Iterator[Row]:
    if source.options.kind == "applications":
        raise InvalidInput("is a document, and applications come as a table or as JSON")
    limits.check(
        source.path.stat().st_size, resume_files.limits.BYTES, "bytes", "Check that it is one document"
    )
    text = resume_files.text_of(source.path.read_bytes(), source.path.name, source.options.encoding)
    yield Row(
        "", {"id": file_id(source, text), "description" if source.options.kind == "jobs" else "resume": text}
    )


def _text(source: Source) -> Iterator[Row]:
    return csv_files.read(source) if _is_table(source) else _document(source)


def _is_table(source: Source) -> bool:
    """Excel saves tab-separated tables as .txt, and such a one is no single person."""
    for kind in get_args(Kind):
        mapping = source.options.mapping if kind == (source.options.kind or "candidates") else {}
        options = replace(source.options, kind=kind, mapping=mapping)
        header, _ = csv_files.header_of(source._replace(options=options))
        needed = 3 if header.fields.isdisjoint(("id", "job_id")) else 2
        # A résumé has such a line too: "Email | Phone | LinkedIn".
        if header.identifies and header.number <= 5 and len(header.fields - {"phone", "link"}) >= needed:
            return True
    return False


_READERS: dict[str, Callable[[Source], Iterator[Row]]] = {
    **dict.fromkeys((".jsonl", ".ndjson"), json_files.read_lines),
    ".json": json_files.read_document,
    **dict.fromkeys((".csv", ".tsv"), csv_files.read),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), workbooks.read),
    **dict.fromkeys(resume_files.SUFFIXES, _document),
    ".txt": _text,
}
