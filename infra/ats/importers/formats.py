"""Finds the files, and the reader for each."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from talentloop.infra.ats.importers import csv_files, json_files, resume_files, workbooks
from talentloop.infra.ats.importers.naming import file_id
from talentloop.infra.ats.importers.source import Row, Source
from talentloop.schemas.errors import InvalidInput

_LITTER = ("thumbs.db", "desktop.ini", "__macosx")
_NOT_PEOPLE = ("readme", "license", "licence")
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


def may_hold_people(path: Path) -> bool:
    """For a file in a folder. One that only needs converting counts, so that it is reported as a problem."""
    return extension(path) in _READERS | _CONVERT and path.stem.lower() not in _NOT_PEOPLE


def is_document(path: Path) -> bool:
    return path.suffix.lower() in (".pdf", ".docx")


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


def _resume(source: Source) -> Iterator[Row]:
    text = resume_files.text_of(source)
    yield Row("", {"id": file_id(source, text), "summary": text})


def _text(source: Source) -> Iterator[Row]:
    """Excel saves tab-separated tables as .txt, and such a one is no single person."""
    header, _ = csv_files.header_of(source)
    is_table = header.number <= 5 and len(header.fields) >= (2 if "id" in header.fields else 3)
    return csv_files.read(source) if is_table and header.identifies else _resume(source)


_READERS: dict[str, Callable[[Source], Iterator[Row]]] = {
    **dict.fromkeys((".jsonl", ".ndjson"), json_files.read_lines),
    ".json": json_files.read_document,
    **dict.fromkeys((".csv", ".tsv"), csv_files.read),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), workbooks.read),
    **dict.fromkeys((".pdf", ".docx", ".md"), _resume),
    ".txt": _text,
}
