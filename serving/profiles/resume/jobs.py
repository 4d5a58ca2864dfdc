"""Jobs, from the entries of a résumé's experience."""

import re
from bisect import bisect_left
from operator import attrgetter

from talentloop.schemas.reading import ReadJob, Span
from talentloop.serving.language.titles import title_like
from talentloop.serving.profiles.resume.decoding import Tag
from talentloop.serving.profiles.resume.entries import Entry, entries_of
from talentloop.serving.profiles.resume.periods import Period
from talentloop.serving.profiles.resume.tagger import Tagged

BOTH_NAMED = 7.0
"""The log-odds in favour of reading an entry so that it has both a title and a company."""

_BREAK = re.compile(
    r"career break|(?:parental|maternity|paternity|family|medical) leave(?! cover)|sabbatical|gap year|unemployed"
    r"|stay.at.home|(?:elternzeit|erziehungszeit|familienphase|mutterschutz|auszeit)(?!vertretung)|arbeitss?uchend"
    r"|arbeitslos|berufliche neuorientierung|excedencia|baja por|permiso de [mp]aternidad|año sabático"
    r"|pausa profesional|desemplead|.{0,2}空[档窗]期|育儿假|产假|待业",
    re.IGNORECASE,
)
_PART = re.compile(r"[^\s,|·–—](?:(?! [-–—|·] |  )[^\t,|])*")
_PLACEHOLDER = re.compile(r"(?i)(?:company|employer) name\b|firmenname|nombre de la empresa|公司名称")


def jobs_in(tagged: Tagged) -> tuple[list[ReadJob], list[Span]]:
    """The jobs as they stand in the text, and the breaks between them, which tell of family or health."""
    entries = entries_of(tagged, "experience", ("title", "company"))
    entries = [one for one in entries if any(tagged.sections[tag.line] == "experience" for tag in one.tags)]
    jobs: list[ReadJob] = []
    breaks = []
    employer = None
    for entry, after in zip(entries, [*entries[1:], None], strict=False):
        # Without dates, only a clear heading is a job: a short duty may look like one.
        clear = entry.has("title") and tagged.opens[entry.tags[0].line] and (entry.has("company") or employer)
        # Nearly every job names both, unless it stands under an employer's name.
        shared = employer or (after and not entry.has("title") and not after.has("company"))
        entry.settle(("title", "company"), 0 if shared else BOTH_NAMED)
        if entry.has("date") and not entry.has("title") and not shared:
            _add_title(entry)
        entry.widen(("title", "company"))
        title, company = entry.written("title"), entry.written("company")
        if _BREAK.match(title or company or ""):
            breaks.append(entry.span)
            continue
        if company:
            employer = company if _heads(entry) else None
            if not title and after and after.has("title") and not after.has("company"):
                continue
        periods = entry.periods()
        if not (periods or (clear and title)):
            continue
        period = (periods[-1] if _heads(entry) else periods[0]) if periods else Period()
        company = company or employer
        start, end = entry.span
        jobs.append(
            ReadJob(
                title=title,
                company=None if company and _PLACEHOLDER.match(company) else company,
                start=period.start,
                end=period.end,
                span=(max(start, jobs[-1].span[1]) if jobs else start, end),
                description=_description(entry),
            )
        )
    return jobs, breaks


def _heads(entry: Entry) -> bool:
    """Whether the employer stands above the title, and so also over the titles that follow without one."""
    title, company = entry.first("title"), entry.first("company")
    return company is not None and (title is None or company.line < title.line)


def _add_title(entry: Entry) -> None:
    """Words that the tagger left unlabelled in a job's first lines are its title, if they name a role."""
    tagged = entry.tagged
    for number in range(entry.tags[0].line, min(entry.tags[-1].line + 2, entry.end)):
        line = tagged.lines[number]
        for part in _PART.finditer(tagged.text, line.start, line.end):
            free = not any(
                tag.start < part.end() and part.start() < tag.end for tag in (*tagged.tags, *entry.tags)
            )
            if free and part[0][0].isalpha() and not part[0].endswith(".") and title_like(part[0]):
                entry.tags = sorted(
                    [*entry.tags, Tag("title", *part.span(), number, 0)], key=attrgetter("start")
                )
                return


def _description(entry: Entry) -> Span | None:
    tagged, line = entry.tagged, entry.tags[0].line
    reached = entry.tags[0].end
    for tag in tagged.tags[bisect_left(tagged.tags, line, key=attrgetter("line")) :]:
        if tag.line > line + 1 or tag.line >= entry.end:
            break
        line, reached = tag.line, max(reached, tag.end)
    rest = tagged.text[reached : entry.span[1]]
    # What is left of the last line of fields counts only if it is a sentence.
    first, _, others = rest.partition("\n")
    text = rest.lstrip(" \t\n.,:;)–—-") if len(first) > 40 else others.lstrip()
    return (entry.span[1] - len(text), entry.span[1]) if text else None
