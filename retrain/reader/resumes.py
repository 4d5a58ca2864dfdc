"""Whole generated résumés, with the label of every field and the section of every line."""

import re
from collections.abc import Callable
from random import Random
from typing import NamedTuple
from zlib import crc32

from talentloop.retrain.reader import entries
from talentloop.retrain.reader.grammar import Grammar
from talentloop.retrain.reader.material import LOCALES, Lists, sources_of
from talentloop.serving.profiles.resume.tokens import LABELS, SECTIONS, heading_rows

SHARES = {"en": 43, "de": 18, "es": 18, "zh": 21}
HELD_OUT = 8
"""One layout of jobs in this many is never trained on."""

_LETTERS = dict(zip("NHOXTCPDSGFZ", LABELS[1:], strict=True))
_MARKUP = re.compile(r"<([A-Z]):|<#(\d)>|<\+>|>")
_OPENINGS = [
    "", "", "", "{skills}\n", "{headline}\n", "{named}\n", "{named}\n{headline}\n", "{headline}\n{named}\n",
    "{named}{between}{headline}\n", "{named} {headline} {mail} ", "{headline}. ", "{named}. ", "{field}\n",
    "{top}\n{mail_item}{!apart}{phone_item}\n{headline}\n", "{cv}\n{named}\n", "{named}\n{headline}\n",
]  # fmt: skip
_QUALIFIERS = [
    "Relevant",
    "Selected",
    "Additional",
    "Key",
    "Recent",
    "Professional",
    "My",
    "Other",
    "Technical",
]


class Resume(NamedTuple):
    language: str
    text: str
    fields: list[tuple[str, int, int]]
    """Label, start and end."""
    sections: list[tuple[int, str]]
    """Where each begins."""
    opens: list[int]


class Writer:
    def __init__(self, lists: dict[str, Lists], seed: int, *, held_out: bool = False) -> None:
        self._random, self._held_out = Random(seed), held_out
        self._sources = {language: sources_of(lists, language, self._random) for language in LOCALES}
        self._real = "skill_line" in lists["en"]
        rows = heading_rows()
        self._headings = {
            language: dict(rows[at * len(SECTIONS) : (at + 1) * len(SECTIONS)])
            for at, language in enumerate(LOCALES)
        }

    def __call__(self) -> Resume:
        random = self._random
        language = random.choices(list(SHARES), list(SHARES.values()))[0]
        say = Grammar(language, self._sources[language], random, Grammar("en", self._sources["en"], random))
        marked = (
            self._note(say) if not self._held_out and random.random() < 0.1 else self._whole(say, language)
        )
        if random.random() < 0.15:
            marked = re.sub("<N:[^>]*>", lambda name: name[0].upper(), marked)
        resume = _unmarked(language, marked)
        if language != "zh" and random.random() < 0.4:
            return resume._replace(
                text=_wrapped(resume.text, random.choice([36, 48, 60, 75, 90, 90, 105, 120]))
            )
        return resume

    def _note(self, say: Grammar) -> str:
        """A `summary` is often a few sentences, with no layout at all."""
        opening = self._random.choice(_OPENINGS)
        prose = self._random.choices(
            ["{about}", "{duty}", "{duty}", "{skills}"], k=self._random.randint(1, 3)
        )
        return say(f"<#0>{opening}<#1>" + self._random.choice("\n ").join(prose))

    def _whole(self, say: Grammar, language: str) -> str:
        random = self._random
        builder = language == "en" and not self._held_out and random.random() < 0.17
        while True:
            layout = entries.drawn("job", say, random, builder=builder)
            if builder or (crc32(repr(layout).encode()) % HELD_OUT == 0) == self._held_out:
                break
        study = entries.drawn("study", say, random, builder=builder)
        if (
            not builder
            and not layout.heading
            and random.random() < 0.4
            and layout.parts[0] in ("T", "C", "D")
        ):
            study = layout._replace(
                parts=tuple({"T": "G", "C": "S"}.get(part, part) for part in layout.parts)
            )
        real = language == "en" and self._real

        def lines(template: str, most: int) -> str:
            bullet = say("{bullet}") if random.random() < 0.5 else ""
            joint = random.choice(["\n"] * 8 + ["\n\n"])
            return joint.join(bullet + say(template) for _ in range(random.randint(1, most)))

        def listed(template: str, most: int) -> str:
            in_line = say("{!comma}").join(say(template) for _ in range(random.randint(1, most)))
            return in_line if random.random() < 0.3 else lines(template, most)

        bodies: list[tuple[float, str, Callable[[], str]]] = [
            (0.65, "summary", lambda: lines("{about}", 2)),
            (
                0.96,
                "experience",
                lambda: entries.jobs(
                    say, random, layout, random.choice([1, 2, 2, 3, 3, 4, 6]), builder=builder
                ),
            ),
            (
                0.12,
                "experience",
                lambda: entries.jobs(say, random, layout, random.randint(1, 2), builder=builder),
            ),
            (
                0.9,
                "education",
                lambda: entries.studies(say, random, study, random.randint(1, 3), builder=builder),
            ),
            (
                0.55,
                "certificates",
                lambda: listed(random.choice(["{!certified}", "{certified}", "<Z:{certificate}>"]), 4),
            ),
            (
                0.75,
                "skills",
                lambda: lines("{skill_line}" if real and random.random() < 0.5 else "{skills}", 6),
            ),
            (0.5, "languages", lambda: listed("{!tongue_item}", 3)),
            (0.45, "other", lambda: lines("{other}" if real and random.random() < 0.4 else "{!aside}", 3)),
            (0.15, "other", lambda: lines("{aside}", 3)),
            (0.1, "references", lambda: lines("{!referee}", 2)),
        ]
        # A short one has a job or two, and little else.
        short = not builder and random.random() < 0.2
        sections = [
            (name, body()) for share, name, body in bodies if random.random() < share * (0.3 if short else 1)
        ]
        if short:
            sections = [section for section in sections if section[0] != "experience"]
            sections.insert(0, ("experience", entries.jobs(say, random, layout, random.choice([1, 1, 2]))))
        for _ in range(random.choice([0, 1, 1, 2, 5]) if sections else 0):
            sections.insert(random.randrange(len(sections)), sections.pop(random.randrange(len(sections))))
        top = say("<H:{title}>").upper() if builder else self._top(say, sections)
        closing = [say("<#7>{closing}")] if random.random() < 0.12 else []
        gap = "\n" if builder else random.choice(["\n", "\n\n", "\n\n"])
        return gap.join(
            filter(None, [f"<#0>{top}", *self._headed(say, language, sections, builder, short), *closing])
        )

    def _top(self, say: Grammar, sections: list[tuple[str, str]]) -> str:
        """The name and what stands with it. Contact details may go to a section of their own."""
        random = self._random
        items = [item for item in ("{mail_item}", "{phone_item}", "{home_item}") if random.random() < 0.85]
        items += ["{link}"] * random.choice([0, 0, 1, 2])
        random.shuffle(items)
        for _ in range(
            random.choice([0, 0, 0, 1, 2, 4]) + random.choice([0, 2, 3]) * (say.language in ("de", "zh"))
        ):
            items.insert(random.choice([0, len(items), random.randint(0, len(items))]), "{fact}")
        contact = "".join(item + random.choice(["{!apart}"] * 5 + ["\n"]) for item in items[:-1]) + "".join(
            items[-1:]
        )
        name, headline = "{top}", "{headline}" if random.random() < 0.6 else ""
        joint = random.choice(["\n"] * 8 + ["\n\n"] * 6 + ["\t", " | ", " – ", ", ", " "])
        form = random.random()
        if form < 0.08:
            # A sidebar comes first, and the main column's own top follows it.
            sidebar = [one for one in sections if one[0] in ("skills", "languages", "certificates")]
            late = random.random() < 0.4
            main = "\n".join(filter(None, ["{named}" * late, headline, "<O:{town}>"]))
            contact = "\n".join(item for item in items if item != "{home_item}") or "{mail}"
            sections[:] = [
                ("contact", say(contact)),
                *sidebar,
                ("", say(main)),
                *(s for s in sections if s not in sidebar),
            ]
            return "" if late else say("{named}")
        if form < 0.33 and items:
            if form < 0.16:
                name, contact = (
                    random.choice(["{cv}", "{cv}", "{named}", ""]),
                    "{name_label}{!colon}{named}\n" + contact,
                )
            place = 0 if form < 0.26 else random.randint(0, len(sections))
            sections.insert(place, ("contact" if form < 0.31 else "", say(contact)))
            contact = ""
        parts = [name, headline, contact]
        if form > 0.86:
            parts = random.choice(
                [[headline, name, contact], [name, contact, headline], [contact, name, headline], parts[1:]]
            )
        first, *rest = [part for part in parts if part] or [""]
        return say(first + (joint if rest else "") + random.choice(["\n", "\n", "\n\n"]).join(rest))

    def _headed(
        self, say: Grammar, language: str, sections: list[tuple[str, str]], builder: bool, short: bool
    ) -> list[str]:
        random = self._random
        upper, bare = random.random() < 0.45 and not builder, random.random() < (0.3 if short else 0.03)
        styles = (
            ["{}\n"] * 14
            + ["{}\n\n"] * 8
            + ["{}:\n", "{}:\n", "{}\t", "{}\t", "{}\t", "## {}\n", "{}\n--------\n", "{} "]
        )
        style = (
            "{}\n" if builder else random.choice(styles + ["【{}】\n", "一、{}\n"] * 2 * (language == "zh"))
        )
        # A theme may print English headings over any language.
        names = self._headings["en" if random.random() < 0.1 else language]
        headed = []
        for section, body in sections:
            name = section or "contact"
            # Some themes put the address under "About", and certificates under "Awards".
            misfiled = (
                {"contact": "summary", "certificates": "other"}.get(name, name)
                if random.random() < 0.06
                else name
            )
            heading = names[misfiled][int(len(names[misfiled]) * random.random() ** 2)]
            if language == "en" and random.random() < 0.08:
                heading = say(
                    random.choice([*_QUALIFIERS, "{field}"])
                    + f" {heading}"
                    + random.choice(["", "", " & {noun}"])
                )
            elif language == "zh" and random.random() < 0.06:
                heading += " " + self._headings["en"][name][0]
            inline = name in ("languages", "certificates", "skills", "education") and random.random() < 0.12
            text = (say("{}{!colon}") if inline else style).replace(
                "{}", heading.upper() if upper else heading
            )
            hidden = (
                not section or (bare and name != "other") or (name == "summary" and random.random() < 0.2)
            )
            headed.append(f"<#{SECTIONS.index(name)}>{'' if hidden else text}{body}")
        return headed


def _unmarked(language: str, marked: str) -> Resume:
    resume = Resume(language, "", [], [], [])
    parts, length, reached, label, start = [], 0, 0, "", 0
    for mark in _MARKUP.finditer(marked):
        if mark[0] == ">" and not label:
            continue
        parts.append(marked[reached : mark.start()])
        length, reached = length + len(parts[-1]), mark.end()
        if mark[1]:
            label, start = _LETTERS[mark[1]], length
        elif mark[2]:
            resume.sections.append((length, SECTIONS[int(mark[2])]))
        elif mark[0] == ">":
            resume.fields.append((label, start, length))
            label = ""
        else:
            resume.opens.append(length)
    return resume._replace(text="".join([*parts, marked[reached:]]))


def _wrapped(text: str, width: int) -> str:
    """Spaces become line ends, so that every place stays."""
    return re.sub(rf"(?m)(?<![^\n\t ])(?=[^\n\t]{{{width + 1}}})([^\n\t]{{10,{width}}}) ", "\\1\n", text)
