"""Gathers tags into entries: one for each job, and one for each course of study."""

import re
from dataclasses import dataclass, field

from talentloop.schemas import limits
from talentloop.schemas.reading import Span
from talentloop.serving.language.titles import names_role
from talentloop.serving.language.words import terms
from talentloop.serving.profiles.resume.decoding import Tag
from talentloop.serving.profiles.resume.periods import Period, periods_in
from talentloop.serving.profiles.resume.tagger import Tagged
from talentloop.serving.profiles.resume.tokens import heading_key, headings

_EDGES = " \t\n,;:|·•*#-–—，：｜、"
_CAPITALISED = r"[A-ZÀ-Þ][^\W\d]*(?:['’&-]\w+)*"
_WORDS = rf"{_CAPITALISED}(?: (?:(?:of|and|&|de|del|y|und|für) )?{_CAPITALISED}){{0,2}}"
_WORDS_BEFORE = re.compile(rf"(?:(?<=[\n\t])|(?<=[,|·•–—] ))({_WORDS})(?: (?:of|and|&|de|del|y|und|für))? \Z")
_WORDS_AFTER = re.compile(rf" (?:(?:of|and|&|de|del|y|und|für) )?({_WORDS})(?= ?(?:$|[\n\t,|·•(]|[–—-] ))")
_MISFILED = {
    "experience": {"school": "company", "degree": "title", "field": "title"},
    "education": {"company": "school", "title": "degree"},
}
"""A university is an employer, and a trade a degree, by the section that it stands in."""
_DATE_REACH = re.compile(r"[^\W\d]*(?:\s*[-–—~～至]\s*(?=[\n\t)|]|$))?")


@dataclass
class Entry:
    tagged: Tagged
    tags: list[Tag] = field(default_factory=list)
    end: int = 0
    """The line after its last, description included."""

    def first(self, label: str) -> Tag | None:
        return next((tag for tag in self.tags if tag.label == label), None)

    def written(self, label: str) -> str | None:
        tag = self.first(label)
        return as_written(self.tagged.text[tag.start : tag.end]) if tag else None

    def has(self, *labels: str) -> bool:
        return any(tag.label in labels for tag in self.tags)

    def periods(self, *more: Tag) -> list[Period]:
        text = self.tagged.text
        dates = [tag for tag in (*self.tags, *more) if tag.label == "date"]
        # A dash with nothing after it leaves a period open.
        return periods_in(" ".join([text[t.start : _DATE_REACH.match(text, t.end).end()] for t in dates]))  # type: ignore[union-attr]

    def settle(self, labels: tuple[str, ...], bonus: float) -> None:
        """Reads the entry again if it has more or fewer than one of each of the two labels."""
        own = [tag for tag in self.tags if tag.label in labels]
        if own and self.tagged.scores and sorted(tag.label for tag in own) != sorted(labels):
            numbers = range(self.tags[0].line, min(self.tags[-1].line + 2, self.end))
            if better := self.tagged.scores.best_pair(numbers, labels, bonus):
                # The tagger was in doubt, so a word that names a role decides which is the title.
                roles = [names_role(terms(self.tagged.text[tag.start : tag.end])) for tag in better]
                if roles == [False, True]:
                    better = [
                        tag._replace(label=label) for tag, label in zip(better, labels[::-1], strict=True)
                    ]
                self.tags = sorted(
                    [*better, *(tag for tag in self.tags if tag not in own)], key=lambda tag: tag.start
                )

    def widen(self, labels: tuple[str, ...]) -> None:
        """A field takes the few capitalised words that only a space parts from it, and that are nothing else."""
        text, first, last = self.tagged.text, self.tags[0].line, self.tags[-1].line
        near = [tag for tag in self.tagged.tags if first <= tag.line <= last + 1 and tag.label not in labels]
        # Of two places, the one that touches a name is the rest of that name.
        towns = sum(tag.label == "place" for tag in near)
        for at, tag in enumerate(self.tags):
            if tag.label in labels:
                before = _WORDS_BEFORE.search(text, max(tag.start - 45, 0), tag.start)
                after = _WORDS_AFTER.match(text, tag.end)
                if not (before or after):
                    continue
                others = [
                    one for one in (*near, *self.tags) if one != tag and (towns < 2 or one.label != "place")
                ]
                for words in filter(None, (before, after)):
                    taken = any(one.start < words.end(1) and words.start(1) < one.end for one in others)
                    if not taken and heading_key(words[1]) not in headings():
                        tag = tag._replace(
                            start=min(tag.start, words.start(1)), end=max(tag.end, words.end(1))
                        )
                self.tags[at] = tag

    @property
    def span(self) -> Span:
        return self.tagged.lines[self.tags[0].line].start, self.tagged.lines[self.end - 1].end


def as_written(text: str) -> str | None:
    """On one line, and with its brackets in pairs."""
    text = " ".join(text.split()).replace(" ,", ",").strip(_EDGES)[: limits.NAME_CHARACTERS - 1]
    for opening, closing in ("()", "（）"):
        if text.count(opening) > text.count(closing):
            text = text[:-1].strip(_EDGES) if text.endswith(opening) else text + closing
        elif text.count(opening) < text.count(closing):
            text = text.removesuffix(closing)
    return text if any(map(str.isalnum, text)) else None


def entries_of(tagged: Tagged, section: str, labels: tuple[str, ...]) -> list[Entry]:
    """`labels` are the section's own, the two main ones first. A date counts by the section or line that it is in."""
    filed = [_filed(tagged, tag) for tag in tagged.tags]
    own_lines = {tag.line for tag in filed if tag.label in labels}
    tags = [
        tag
        for tag in filed
        if tag.label in labels
        or (tag.label == "date" and (tagged.sections[tag.line] == section or tag.line in own_lines))
    ]
    entries: list[Entry] = []
    for at, tag in enumerate(tags):
        if entries and not _opens(entries[-1], tag, tags[at + 1 : at + 4], labels):
            entries[-1].tags.append(tag)
        else:
            entries.append(Entry(tagged, [tag]))
    for entry, after in zip(
        entries, [*(one.tags[0].line for one in entries[1:]), len(tagged.lines)], strict=False
    ):
        entry.end = entry.tags[-1].line + 1
        # A heading of the same section ends an entry, and the entry's own "Achievements" does not.
        while (
            entry.end < after
            and tagged.sections[entry.end] == section != tagged.lines[entry.end].look.heading
        ):
            entry.end += 1
    return entries[: limits.LIST_ITEMS]


def _filed(tagged: Tagged, tag: Tag) -> Tag:
    section = tagged.sections[tag.line]
    label = _MISFILED.get(section, {}).get(tag.label)
    return tag._replace(label=label) if label and tagged.lines[tag.line].look.section == section else tag


def _opens(entry: Entry, tag: Tag, later: list[Tag], labels: tuple[str, ...]) -> bool:
    """Whether the tag begins another entry. The tagger says where one does, and repeats catch what it missed."""
    tagged, last = entry.tagged, entry.tags[-1]
    below = tag.line - last.line
    if below > 2 and len(set(tagged.sections[last.line : tag.line + 1])) > 1:
        return True
    said = any(tagged.opens[last.line + 1 : tag.line + 1])
    dated = entry.has("date")
    if tag.label == "date":
        if not dated:
            return said and (below > 1 or all(entry.has(label) for label in labels[:2]))
        if said or len(entry.periods(tag)) == 1:
            return said
        # A second period belongs to the entry only as a role's does, under an employer's own.
        role, dates = entry.first(labels[0]), entry.first("date")
        return not (
            role and dates and dates.line < role.line and entry.tags[0].label == labels[1] and below <= 1
        )
    if not entry.has(tag.label):
        complete = dated and entry.has(*labels)
        return (said and (complete or below > 1)) or (complete and below > 4)
    if said or tag.label not in labels[:2]:
        return said
    dates_follow = any(one.label == "date" and one.line <= tag.line + 1 for one in later)
    return (
        below > 1
        or (dated and dates_follow)
        or (tag.label == "degree" and (below > 0 or (dated and entry.has("school"))))
    )
