"""Other ways to write a title: word-by-word translations, feminine forms, and the clutter of vacancies."""

import random
import re
from pathlib import Path

from talentloop.retrain.encoder.sources import LANGUAGES, Names
from talentloop.serving.text.words import title_words, words

LEXICON = Path(__file__).parent / "lexicon"

SENIORITY = {
    "en": "senior,sr,junior,jr,lead,principal,staff,associate,experienced,trainee,intern,graduate,entry level,"
    "mid level,assistant,acting,interim,freelance,regional,global,i,ii,iii,iv,level 2",
    "de": "senior,junior,leitender,erfahrener,stellvertretender,werkstudent,praktikant,trainee,freiberuflicher",
    "es": "sénior,júnior,sr,jr,semi senior,principal,en prácticas,becario,adjunto,con experiencia,regional",
    "zh": "高级,资深,初级,中级,首席,实习,见习,助理,副,区域,储备",
}
CLUTTER = {
    "en": "full time,part time,remote,hybrid,contract,permanent,temporary,urgent,wanted,needed,required,hiring,"
    "immediate start,night shift,2nd shift,weekends,per hour,bonus,fixed term,maternity cover,12 months,job,"
    "position,vacancy,opportunity,new,great pay,work from home,emea,apac,north,south,east,west,london,new york,"
    "chicago,texas,california,toronto,sydney,singapore,kuala lumpur,dubai,bangalore,manchester,ca,ny,tx,uk,usa",
    "de": "vollzeit,teilzeit,in vollzeit,befristet,unbefristet,ab sofort,gesucht,minijob,homeoffice,quereinsteiger,"
    "all genders,im bereich,berlin,münchen,hamburg,köln,frankfurt,stuttgart,wien,zürich",
    "es": "jornada completa,media jornada,temporal,indefinido,urgente,se busca,remoto,teletrabajo,turno de noche,"
    "madrid,barcelona,valencia,sevilla,méxico,bogotá,lima,buenos aires",
    "zh": "全职,兼职,急聘,诚聘,招聘,双休,五险一金,包吃住,高薪,岗,北京,上海,深圳,广州,杭州,成都",
}
_SHORTENED = """
    manager=mgr assistant=asst engineer=eng engineering=engg director=dir supervisor=supv
    coordinator=coord representative=rep technician=tech administrator=admin administrative=admin
    specialist=spec executive=exec operations=ops developer=dev development=dev management=mgmt
    marketing=mktg manufacturing=mfg maintenance=maint associate=assoc account=acct services=svcs
    software=sw hardware=hw business=biz laboratory=lab department=dept international=intl systems=sys
"""
ABBREVIATIONS = dict(pair.split("=") for pair in _SHORTENED.split())
FEMININE = {
    "de": [
        (r"mann\b", "frau"),
        (r"arzt\b", "ärztin"),
        (r"anwalt\b", "anwältin"),
        (r"koch\b", "köchin"),
        (r"(angestellte|beauftragte|vorsitzende|sachverständige|verantwortliche|ische|ende|liche)r\b", r"\1"),
        (r"(log|gog|expert|beamt|gehilf|strateg)e\b", r"\1in"),
        (r"(\w{3}er|eur|ist|ent|ant|or|yst|ekt|eut|wirt|chef|graf|är|nom|urg)\b", r"\1in"),
    ],
    "es": [(r"^(\w+)o\b", r"\1a"), (r"^(\w+or)\b", r"\1a"), (r"^jefe\b", "jefa")],
}


class Lexicon:
    """Translates English titles word by word. The grammar is rough, but the words are those that people use."""

    def __init__(self) -> None:
        self.roles, terms = _entries("roles.txt"), _entries("terms.txt")
        self.entries = self.roles | terms

    def parse(self, title: str) -> list[str]:
        """The title's entries with its role last, or nothing if a word is unknown."""
        # "director of sales" and "director, sales" are "sales director".
        rest = title_words(" ".join(reversed(re.split(", | of | in | for ", title, maxsplit=1))))
        found: list[str] = []
        while rest:
            size = next((size for size in (3, 2, 1) if " ".join(rest[:size]) in self.entries), 0)
            # Three letters or fewer are nearly always an acronym, which every language keeps.
            if not size and (len(rest[0]) > 3 or (not found and len(rest) == 1)):
                return []
            found.append(" ".join(rest[: size or 1]))
            rest = rest[size or 1 :]
        return found

    def translate(self, parsed: list[str], language: str, rng: random.Random) -> str:
        """One of the many translations of a parsed title."""
        *terms, role = [
            rng.choice(self.entries[key][language]) if key in self.entries else f" {key} " for key in parsed
        ]
        if language == "zh":
            return "".join([*terms, role])
        if language == "es":
            return " ".join([role, *(rng.choice(["de ", "de ", "", "en "]) + term for term in terms[::-1])])
        if not terms or rng.random() < 0.3:
            return " ".join([role, rng.choice(["für", "", ""]), *(term.removesuffix("s") for term in terms)])
        return " ".join(terms) + rng.choice(["", "", "-"]) + role


class PassageWriter:
    """Some words of a text, among the filler of résumés and job advertisements, which must come to count little."""

    def __init__(self, common_english: list[str]) -> None:
        lines = (LEXICON / "filler.txt").read_text(encoding="utf-8").splitlines()
        self._filler = {line[:2]: words(line[3:]) for line in lines}
        self._common = common_english

    def __call__(self, text: str, language: str, rng: random.Random) -> list[str]:
        start = rng.randrange(max(1, len(text) - 600))
        listed = words(text[start : start + 600])
        kept = rng.sample(listed, min(len(listed), rng.randint(6, 24)))
        filler = rng.choices(self._filler[language], k=rng.randrange(16))
        # Ranks spread evenly on a log scale follow Zipf's law, as running text does.
        common = [self._common[int(len(self._common) ** rng.random()) - 1] for _ in range(rng.randrange(8))]
        return [*kept, *filler, *common, str(rng.choice([rng.randrange(1985, 2035), rng.randrange(100)]))]


def varied(title: str, language: str, rng: random.Random) -> str:
    """The same job, often written another way."""
    if language in FEMININE and rng.random() < 0.35:
        title = feminine(title, language)
    parts = title.split()
    if language == "en" and rng.random() < 0.06:
        parts = [ABBREVIATIONS.get(part, part) for part in parts]
    if language == "en" and len(parts) > 1 and rng.random() < 0.12:
        parts = [parts[-1], rng.choice(["", "", "of"]), *parts[:-1]]
    if rng.random() < 0.03 and parts:
        at = rng.randrange(len(parts))
        cut = rng.randrange(len(parts[at]) + 1)
        parts[at] = parts[at][:cut] + parts[at][cut + 1 :] if len(parts[at]) > 5 else parts[at]
    if rng.random() < 0.15:
        level = rng.choice(SENIORITY[language].split(","))
        parts.insert(len(parts) if rng.random() < (0.7 if language == "es" else 0.2) else 0, level)
    while rng.random() < 0.1:
        clutter = rng.choice(
            [*CLUTTER[language].split(","), *(str(rng.randrange(10**n)) for n in range(1, 6))]
        )
        parts.insert(len(parts) if rng.random() < 0.7 else 0, f" {clutter} ")
    return ("" if language == "zh" else " ").join(parts)


def feminine(title: str, language: str) -> str:
    """The feminine form of a German or Spanish title, by rule of thumb."""
    for pattern, replacement in FEMININE[language]:
        title = re.sub(pattern, replacement, title)
    return title


def _entries(name: str) -> dict[str, Names]:
    lines = (LEXICON / name).read_text(encoding="utf-8").splitlines()
    rows = [[cell.split(" / ") for cell in line.split(" | ")] for line in lines]
    return {row[0][0]: dict(zip(LANGUAGES, row, strict=True)) for row in rows}
