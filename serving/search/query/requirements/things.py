"""Everything that one statement names: skills, certificates, languages, places, employers and industries."""

import re
from collections.abc import Iterator
from functools import cache

from babel import Locale

from talentloop.serving.language import certificates, credentials, industries, places, skills
from talentloop.serving.language.cues import Cues, lowered
from talentloop.serving.language.description import generic_terms
from talentloop.serving.language.skills import Vocabulary
from talentloop.serving.language.titles import names_role
from talentloop.serving.language.words import terms
from talentloop.serving.search.query.requirements import bounds
from talentloop.serving.search.query.requirements.bounds import Thing

KM_PER_MILE = 1.609
_NOT_SPOKEN = re.compile(
    r" ?(?:cuisine|food|cook|market|law|gaap|history|literature|teacher|chef|restaurant|compan|citizen"
    r"|kuche|as a second)"
)
_PAPER = re.compile(certificates.PAPER)
_NAME = r"[A-ZÄÖÜÁÉ][\w.'&-]*(?: (?:(?:am|de|del|of|&) )?[A-ZÄÖÜÁÉ][\w.'&-]*){0,3}"
_PLACE = re.compile(
    r"(?:(?:within|im umkreis von|a menos de) (?P<radius>\d{1,4}) ?(?P<unit>km|kilomet\w+|mi|miles) (?:of|from|um|de)"
    r"|\b(?:(?:based|located|living|on.?site|wohnhaft) )?(?:in|near|around|en|im raum|nahe"
    r"|cerca de)(?: the)?|\blocation:|\bstandort:|\bubicación:)"
    rf" (?P<name>(?-i:{_NAME}(?:, [A-Z]{{2}}\b|, {_NAME}(?=$|[.;]))?)|[a-zäöü]{{4,}}(?: [a-z]{{3,}})?(?=$|,"
    rf"| with| or))",
    re.IGNORECASE,
)
_OR_NAME = re.compile(rf",? (?:or|oder|o) (?P<name>{_NAME})")
_OR_WORDS = re.compile(r",? (?:or|oder|o) (?:an? )?(?P<name>\w+(?: \w+)?)(?=$|[,;.])")
_UNWANTED = re.compile(
    r"(?:\b(?:not|no|excluding|except|kein\w*|sin) (?:an? )?|不要)(?P<name>(?!from|with)\w+(?: \w+){0,2}?)"
    r"(?=$|[,;.，]| (?:or|oder|o|and|with)\b)",
    re.IGNORECASE,
)
_CHINESE_PLACE = re.compile(
    r"(?:在|位于|坐标|工作地点[:：]?|base ?)(?P<name>[\u3400-\u9fff]{2,3}?)(?=的|市|工作|[，。,\s]|$)"
)
_EMPLOYER = re.compile(
    r"(?:\b(?:from|work(?:ed|ing|s)? (?:at|for)|experience at|formerly(?: at)?|currently at|alumni of|at"
    r"|bei|trabajado en)"
    rf" |\bex[ -])(?P<name>(?-i:{_NAME}))|(?:曾在|来自)(?P<chinese>\w{{2,8}}?)(?=工作|任职|的|[，。\s]|$)",
    re.IGNORECASE,
)
_SECTOR_BEFORE = re.compile(
    r"(?:\b(?:from|in|outside(?: of)?|aus|de|en|sector|industria|ex)(?: (?:the|an?|dem|der|la|el))?[ -]|来自)$"
)
_SECTOR_AFTER = re.compile(
    r" ?-?(?:industry|sector|background|space|environment|setting|compan|experience|branche|行业|背景|经验)"
)
_SOUGHT = re.compile(
    r"(?:\b(?:with|mit|con|knows?|using|and|or|und|oder|y|o|no|not|without|ohne|sin|ideally|preferably"
    r"|(?P<framed>(?:experienced?|knowledge|proficien\w+|expertise|skilled|background|familiar\w*|erfahrung"
    r"|kenntnisse|experiencia"
    r"|conocimientos?) (?:in|of|with|using|mit|en|con|de))) |[,(] ?|^)"
    r"(?=(?P<name>[^\W\d][\w+#&/.-]*[\w+#](?: [\w+#&/-]+){0,2}?)"
    r"(?P<frame>[ -](?:experience|knowledge|skills|background|certification|certified|licen[sc]e|kenntnisse"
    r"|erfahrung))?"
    r"(?:$|[,.;)]| (?:and|or|und|oder|y|o|is|required|preferred)\b))",
    re.IGNORECASE,
)


def things(text: str, vocabulary: Vocabulary, *, typed: bool) -> list[Thing]:
    """In order. Each word goes to the first reading that claims it. `typed` is a search box, not a posting."""
    known = [Thing(start, end, "skill", name) for start, end, name in vocabulary.located(text, short=typed)]
    claims = [
        *bounds.years(text, typed=typed),
        *bounds.degrees(text),
        *bounds.clearances(text),
        *(_unwanted_roles(text) if typed else ()),
        *_certificates(text, known),
        *_languages(text, known),
        *_industries(text, known, typed),
        *(_employers(text, known) if typed else ()),
        *known,
        *(
            _places(text)
            if typed
            or re.match(
                r"(?i)\W*(?:location|standort|ubicación|工作地点)|.*\b(?:based|located|live|reside) ", text
            )
            else ()
        ),
        *_unlisted(text, typed),
    ]
    kept: list[Thing] = []
    for thing in claims:
        if not any(_overlap(thing, other) for other in kept):
            kept.append(thing)
    return sorted(kept)


def _overlap(one: Thing, other: Thing) -> bool:
    return one.start < other.end and other.start < one.end


def _inside_longer(thing: Thing, known: list[Thing]) -> bool:
    return any(
        _overlap(thing, other) and other.end - other.start > thing.end - thing.start for other in known
    )


def _certificates(text: str, known: list[Thing]) -> Iterator[Thing]:
    """ "ITIL" is knowledge and "ITIL certified" a certificate. "PE" alone is neither, and "PHR or SHRM" are both."""
    lower, named = lowered(text), list(certificates.named(text))
    for start, end, name, ambiguous in named:
        thing = Thing(start, end, "certificate", name)
        papered = _PAPER.search(lower[max(start - 18, 0) : end + 22].replace(lower[start:end], " "))
        beside = any(not other[3] and 0 < max(other[0] - end, start - other[1]) <= 5 for other in named)
        after_with = text[start:end].isupper() and re.search(r"\bwith (?:an? )?$", lower[:start])
        skill = next((one.name for one in known if _overlap(thing, one)), None)
        unlisted_skill = skill is None or certificates.is_only_paper(skill)
        if not _inside_longer(thing, known) and (
            not ambiguous or papered or beside or (unlisted_skill and (skill or after_with))
        ):
            yield thing


def _unwanted_roles(text: str) -> Iterator[Thing]:
    for found in _UNWANTED.finditer(text):
        if names_role(terms(found["name"])[-1:]) and not certificates.known(found["name"]):
            yield from _with_others(text, Thing(*found.span("name"), "role", found["name"]), _OR_WORDS)


def _languages(text: str, known: list[Thing]) -> Iterator[Thing]:
    for start, end, name in _language_names().find(text):
        thing = Thing(start, end, "language", name)
        if not _NOT_SPOKEN.match(lowered(text), end) and not _inside_longer(thing, known):
            yield thing


def _industries(text: str, known: list[Thing], typed: bool) -> Iterator[Thing]:
    lower = lowered(text)
    runs: list[list[Thing]] = []
    for start, end, name in industries.named(text):
        if not (runs and re.fullmatch(r",? (?:or |oder |o )?|/|或|、", lower[runs[-1][-1].end : start])):
            runs.append([])
        runs[-1].append(Thing(start, end, "industry", name))
    for run in runs:
        before = lower[max(run[0].start - 16, 0) : run[0].start]
        led_in = typed and _SECTOR_BEFORE.search(before) and not _ends_a_title(lower[: run[0].start])
        if led_in or _SECTOR_AFTER.match(lower, run[-1].end):
            yield from (thing for thing in run if not _inside_longer(thing, known))


def _ends_a_title(before: str) -> bool:
    """Whether what follows belongs to the title, as in "ingeniero de telecomunicaciones"."""
    *words, joint = before.split()
    if joint not in ("de", "en") or not words or words[-1] in ("no", "ni"):
        return False
    return len(words) == 1 or (names_role(terms(" ".join(words[-2:]))) and "," not in words[-1])


def _employers(text: str, known: list[Thing]) -> Iterator[Thing]:
    for found in _EMPLOYER.finditer(text):
        group = "name" if found["name"] else "chinese"
        if found[0].lower().startswith("from") and _place(found[group]):
            yield Thing(*found.span(group), "place", found[group])
            continue
        if not generic_terms().issuperset(terms(found[group])):
            yield from _with_others(text, Thing(*found.span(group), "employer", found[group].rstrip(".")))


def _places(text: str) -> Iterator[Thing]:
    for found in (*_PLACE.finditer(text), *_CHINESE_PLACE.finditer(text)):
        name = found["name"].rstrip(".")
        name = name if _place(name) else name.partition(",")[0]
        if _place(name):
            given = found.groupdict().get("radius")
            radius = given and float(given) * (KM_PER_MILE if found["unit"].lower().startswith("mi") else 1)
            thing = Thing(
                found.start(),
                found.start("name") + len(name),
                "place",
                name,
                radius_km=round(radius) if radius else None,
            )
            yield from (one for one in _with_others(text, thing) if _place(one.name))


def _with_others(text: str, thing: Thing, other: re.Pattern[str] = _OR_NAME) -> Iterator[Thing]:
    yield thing
    while more := other.match(text, thing.end):
        yield (
            thing := thing._replace(start=more.start("name"), end=more.end(), name=more["name"].rstrip("."))
        )


def _place(name: str) -> bool:
    words = terms(name)
    return not generic_terms().issuperset(words) and not skills.known(name) and whereabouts(name) is not None


def whereabouts(name: str) -> places.Place | None:
    """A country or a region if it is one, else a town."""
    country = places.stated(None, None, name)
    if len(country.country or "") == 2 and (country.country or "").isupper():
        return country
    region = places.stated(None, name, None)
    town = places.stated(name, None, None)
    if (
        places.is_known_region(region.region or "")
        and places.implied(name, None, None).region != region.region
    ):
        return region
    return town if town.point else None


def _unlisted(text: str, typed: bool) -> Iterator[Thing]:
    """A skill outside the vocabulary: a name such as Omnicell, or words framed as in "lease accounting experience"."""
    for found in _SOUGHT.finditer(text):
        name, words = found["name"], terms(found["name"])
        proper = found.start("name") > 0 and all(not word.islower() for word in name.split())
        framed = found["framed"] or found["frame"]
        lone = len(words) == 1 and found[0].lower().startswith(
            ("with", "mit", "con", "know", "no", "ohne", "sin")
        )
        wanted = (proper or framed or lone) if typed else (proper and framed)
        telling = (
            words and generic_terms().isdisjoint([words[0], words[-1]]) and not _PAPER.search(lowered(name))
        )
        if wanted and telling and name.isascii() and not names_role(words):
            yield Thing(*found.span("name"), "skill", name)


@cache
def _language_names() -> Cues[str]:
    names = [
        Locale(locale).languages[code] for locale in places.LOCALES for code in credentials.WIDELY_SPOKEN
    ]
    german = [
        f"{name}{ending}"
        for name in map(Locale("de").languages.get, credentials.WIDELY_SPOKEN)
        for ending in ("kenntnisse", "sprachig", "kenntnissen")
    ]
    usual = {
        name: credentials.language(name)
        for name in [*names, "Mandarin", "Farsi", "Tagalog", "英文", "普通话", "汉语"]
    }
    return Cues(
        [
            *usual.items(),
            *((name, credentials.language(re.sub("kenntnis.*|sprachig", "", name))) for name in german),
        ]
    )
