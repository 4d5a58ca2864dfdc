"""Reads the fields that files give as text, the same way in every format."""

import re
from collections.abc import Callable, Iterable
from datetime import date, datetime
from functools import cache
from typing import Any, TypeVar

from talentloop.infra.ats.importers import consent, entries, values
from talentloop.infra.ats.importers.source import Source
from talentloop.schemas.dates import AmbiguousDate, Order
from talentloop.schemas.errors import InvalidInput

_MOMENTS = (
    *("last_active", "updated_at", "applied_at", "stage_at"),
    *("interviewed_at", "rejected_at", "hired_at"),
)
DATES = ("available_from", "consent_until", "closed_at", *_MOMENTS)
_NUMERIC_DATE = re.compile(r"(?<![0-9/-])([0-9]{1,2})[/-]([0-9]{1,2})[/-](?:[0-9]{2}){1,2}(?![0-9/-])")
T = TypeVar("T")


class Fields:
    def __init__(self, source: Source, all_dates: Callable[[], Iterable[str]] = tuple) -> None:
        """`all_dates` goes through the file again. It is called at most once, for an ambiguous date."""
        self._source = source
        self._shown_order = cache(lambda: _order_of(all_dates()))
        self.readers: dict[str, Callable[[str], Any]] = {
            **dict.fromkeys(("id", "job_id", "candidate_id"), values.identifier),
            **dict.fromkeys(("skills", "languages", "tags", "visible_to"), values.items),
            **dict.fromkeys(("remote", "rejected", "hired"), values.flag),
            **dict.fromkeys(_MOMENTS, self._moment),
            "email": values.addresses,
            "phone": values.phones,
            "certificates": entries.certificates,
            "education": entries.schooling,
            "do_not_contact": consent.refuses,
            "opt_out": lambda text: [consent.refuses(text)],
            "opt_in": lambda text: [consent.agrees(text)],
            "consent_until": self._until,
            "work_authorization": values.holdings,
            "clearances": values.holdings,
            "years_experience": values.years,
            "lat": values.degrees,
            "lon": values.degrees,
            "start": self._day,
            "end": self._day,
            "available_from": self._available,
        }
        if source.options.kind == "jobs":
            self.readers["remote"] = lambda text: text.casefold() in values.YES  # or "hybrid", and so on

    def read(self, field: str, text: str, column: str) -> Any:
        try:
            return self.readers[field](text)
        except AmbiguousDate as error:
            raise InvalidInput(f"{column}: {error}, or pass --dates dmy or --dates mdy") from None
        except ValueError as error:
            raise InvalidInput(f'{column}: found "{text[:40]}"; {error}') from None

    def _moment(self, text: str) -> datetime:
        return self._in_order(values.moment, text)

    def _day(self, text: str) -> date | None:
        return self._in_order(values.day, text)

    def _available(self, text: str) -> date | None:
        return self._source.at.date() if text.casefold() in values.AT_ONCE else self._day(text)

    def _until(self, text: str) -> date | None:
        endless = text.casefold() in consent.NO_END or re.search(r"\b9999\b", text[:10])
        return None if endless else self._moment(text).date()

    def _in_order(self, read: Callable[[str, Order | None], T], text: str) -> T:
        try:
            return read(text, self._source.options.dates)
        except AmbiguousDate:
            return read(text, self._shown_order())


def _order_of(dates: Iterable[str]) -> Order | None:
    """The one order that fits every date, as when another row has 25/03/2024."""
    orders: set[Order] = {"dmy", "mdy"}
    for text in dates:
        if found := _NUMERIC_DATE.match(text):
            first, second = int(found[1]), int(found[2])
            if min(first, second) <= 12 < max(first, second):
                orders.discard("mdy" if first > 12 else "dmy")
    return orders.pop() if len(orders) == 1 else None
