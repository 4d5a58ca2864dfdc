"""The licences and certificates in a résumé, each held, pending or expired."""

import re
from datetime import date

from talentloop.schemas.candidate import CertificateStatus
from talentloop.schemas.reading import ReadCertificate
from talentloop.serving.language import certificates, having
from talentloop.serving.language.cues import lowered
from talentloop.serving.profiles.resume.decoding import Tag
from talentloop.serving.profiles.resume.entries import as_written
from talentloop.serving.profiles.resume.periods import MONTH, YEAR, periods_in
from talentloop.serving.profiles.resume.tagger import Tagged

MOST = 100

_STRAY_WORD = re.compile(r"[A-Z]?[a-z]{1,8}|[a-z]+ [a-z]+|(?i:certifi\w+|licen[sc]\w+)")
_PAPER_ITEM = re.compile(
    r"\W{0,3}((?:[A-ZÄÖÜ][\w'’+-]* ){1,4}(?:Licen[cs]e|Certificat(?:e|ion)|Card|Permit)|Certified(?: [A-Z]\w*){1,4})"
    r"(?= ?(?:$|[,(|\t–—-]))"
)
_WORD_BEFORE = re.compile(r"\W{0,3}((?!Preparing|Studying|Pursuing|Preparando|Cursando)\w+) ")
_WORD_AFTER = re.compile(r" \([A-ZÄÖÜ][A-Z+-]+\)| [^\W\d]{1,4}(?=$|[,\t])")
_YEAR_ALONE = re.compile(rf", {YEAR}")
_UNTIL = re.compile(
    rf"{having.UNTIL}\W{{0,3}}((?:(?:{MONTH})\W{{1,2}}|\d\d?\W{{1,2}}){{0,2}}{YEAR}(?:[年./-]\d\d?月?)?)"
)


def certificates_in(tagged: Tagged, today: date) -> list[ReadCertificate]:
    """The entries of a list of certificates, as written, then the known ones that only the prose names."""
    text = tagged.text
    found: dict[str, ReadCertificate] = {}
    tags = _listed(tagged)
    for at, tag in enumerate(tags[:MOST]):
        name = as_written(text[tag.start : tag.end])
        if name and (
            status := _status(tagged, tag, tags[at - 1] if at else None, tags[at + 1 : at + 2], today)
        ):
            found.setdefault(
                certificates.canonical(name), ReadCertificate(name=name, status=status, span=tag[1:3])
            )
    headed = {tag.start for tag in tags if tagged.lines[tag.line].look.section == "certificates"}
    for usual, one in certificates.deciding(text).items():
        # Of a known certificate, the words around it tell more than its place does.
        listed = [key for key, entry in found.items() if usual in certificates.usual_names(entry.name)]
        if one.status == "held" or one.status == "pending" or one.status == "expired":
            for key in listed:
                found[key].status = one.status if found[key].status == "held" else found[key].status
            if not listed:
                found[usual] = ReadCertificate(name=usual, status=one.status, span=(one.start, one.end))
        else:
            found = {
                key: entry for key, entry in found.items() if key not in listed or entry.span[0] in headed
            }
    return list(found.values())


def _listed(tagged: Tagged) -> list[Tag]:
    """The tagger's, each as a whole item, and the short lines of such a list that call themselves a certificate."""
    text, tags = tagged.text, [tag for tag in tagged.tags if tag.label == "certificate"]
    tagged_lines = {tag.line for tag in tags}
    for number, (line, section) in enumerate(zip(tagged.lines, tagged.sections, strict=True)):
        if (
            section in ("certificates", "other")
            and number not in tagged_lines
            and not (line.look.heading and line.look.alone)
        ):
            start = text.find("\t", line.start, line.end) + 1 if line.look.heading else line.start
            if item := _PAPER_ITEM.match(text, start or line.start, line.end):
                tags.append(Tag("certificate", *item.span(1), number, 0))
    kept: list[Tag] = []
    for tag in sorted(tags, key=lambda tag: tag.start):
        line = tagged.lines[tag.line]
        follows = kept[-1] if kept and kept[-1].line == tag.line else None
        # In "Name, Issuer, 2020" the second is no certificate.
        issuer = (
            follows
            and text[follows.end : tag.start] == ", "
            and _YEAR_ALONE.fullmatch(text, tag.end, line.end)
        )
        if not issuer and text.count(",", line.start, line.end) <= 2:
            before = None if follows else _WORD_BEFORE.fullmatch(text, line.start, tag.start)
            after = _WORD_AFTER.match(text, tag.end, line.end)
            tag = tag._replace(
                start=before.start(1) if before else tag.start, end=after.end() if after else tag.end
            )
        if not issuer and _is_name(text[tag.start : tag.end]) and not (follows and follows.end > tag.start):
            kept.append(tag)
    return kept


def _is_name(text: str) -> bool:
    return not (_STRAY_WORD.fullmatch(text) or having.PENDING_ENTRY.fullmatch(text.lower())) or bool(
        certificates.known(text)
    )


def _status(
    tagged: Tagged, tag: Tag, before: Tag | None, after: list[Tag], today: date
) -> CertificateStatus | None:
    """From the words up to the next entry, and those that lead up to it on its line."""
    text, lines, last = tagged.text, tagged.lines, tag.line
    following = after[0].line if after else len(lines)
    while last + 1 < min(following, tag.line + 4) and tagged.sections[last + 1] == tagged.sections[tag.line]:
        last += 1
    start = tag.start if before and before.line == tag.line else lines[tag.line].start
    end = after[0].start if following == tag.line else max(lines[last].end, tag.end)
    about = lowered(text)[start:end]
    if having.EXPIRED.search(about):
        return "expired"
    if (until := _UNTIL.search(about)) and (periods := periods_in(until[1])) and (day := periods[0].start):
        return (
            "expired"
            if day.replace(month=day.month if periods[0].to_the_month else 12, day=28) < today
            else "held"
        )
    if having.PENDING_ENTRY.search(about):
        return "pending"
    status = having.status(text, tag.start, tag.end)
    return None if status == "negated" else "held" if status == "other" else status
