"""From the flat fields that files have to a candidate's own, and on to an event."""

from datetime import datetime
from typing import Any

from talentloop.infra.ats.importers import entries, values
from talentloop.infra.ats.importers.columns import key
from talentloop.infra.ats.importers.kinds import WORK
from talentloop.infra.ats.importers.source import Options, Record
from talentloop.schemas.events import RESTRICTIONS, CandidatePatched, CandidateUpserted

PARTIAL = "partial"
"""Marks a record that is no whole profile, such as a person's details on the row of an application."""
_PLACE = ("city", "region", "country", "lat", "lon", "remote")
_FLAT = frozenset(
    [
        *(*_PLACE, "first_name", "last_name", "email", "phone", "link", "company", "tags"),
        *("degree", "school", "field", "opt_out", "opt_in"),
    ]
)


def made_id(flat: Record) -> str | None:
    """For a file that has no ids."""
    if flat.get("email"):
        return values.email_id(flat["email"][0])
    return values.link_id(flat["link"]) if "link" in flat else None


def nested(flat: Record) -> Record:
    if _FLAT.isdisjoint(flat):
        return flat
    flat.pop("link", None)
    _name(flat)
    for given, field in (("email", "emails"), ("phone", "phones")):
        if listed := flat.pop(given, None):
            flat[field] = list(dict.fromkeys(listed))
    if place := {part: flat.pop(part) for part in _PLACE if part in flat}:
        flat["location"] = flat.get("location", {}) | place
    if company := flat.pop("company", None):
        flat.setdefault("experience", [{"title": flat.get("title"), "company": company}])
    studies: Record = {part: flat.pop(part) for part in ("school", "degree", "field") if part in flat}
    if studies:
        studies |= entries.degree(studies["degree"]) if "degree" in studies else {}
        flat["education"] = [studies, *flat.get("education", [])]
    if tags := flat.pop("tags", None):
        flat["attributes"] = {**(flat.get("attributes") or {}), "tags": tags}
    # Leave to send e-mail, say, lifts no ban on all contact.
    if True in flat.pop("opt_out", ()) or False in flat.get("opt_in", ()):
        flat["do_not_contact"] = True
    flat.pop("opt_in", None)
    return flat


def _name(flat: Record) -> None:
    first, last, name = flat.pop("first_name", ""), flat.pop("last_name", ""), flat.get("name", "")
    if first or last:
        # "Name" beside "Vorname" is the surname, and "Nombre" beside "Apellidos" the given name.
        if not name or (first and last):
            flat["name"] = name or full_name(first, last)
        elif key(first or last) not in key(name) or " " not in name:
            flat["name"] = full_name(first or name, last or name)


def full_name(first: str, last: str) -> str:
    chinese = all("\u3400" <= letter <= "\u9fff" for letter in first + last)
    return last + first if chinese else f"{first} {last}".strip()


def event(
    event_id: str, at: datetime, record: Record, options: Options
) -> CandidateUpserted | CandidatePatched:
    """A row that says nothing of a person's work is a patch, since it would otherwise blank their profile."""
    for field in RESTRICTIONS:
        if field in record and record[field] in (None, ""):  # An empty cell lifts nothing.
            del record[field]
    fields: dict[str, Any] = {"id": event_id, "at": at, "candidate": record}
    if options.patch or PARTIAL in record or not any(map(record.get, WORK)):
        if not options.patch:
            fields["candidate"] = {
                name: value for name, value in record.items() if value not in (None, "", [])
            }
        return CandidatePatched(type="candidate.patched", **fields)
    return CandidateUpserted(type="candidate.upserted", **fields)
