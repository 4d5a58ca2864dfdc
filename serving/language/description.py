"""What a job description, or a résumé pasted in its place, asks for."""

import re
from collections import Counter
from functools import cache

from talentloop.serving.language.folding import HAN
from talentloop.serving.language.lists import listed
from talentloop.serving.language.skills import skill_terms
from talentloop.serving.language.titles import SEGMENTS, heading_title, is_role, names_role, seniority
from talentloop.serving.language.words import STOP_WORDS, chunk_terms, terms

READ_CHARACTERS = 20_000
TITLE_WORDS_BEFORE_ROLE = 4
MOST_YEARS = 25
LEAST_VOTE = 0.4

_LABELLED = re.compile(
    r"^\W{0,4}(?:job title|position title|posting title|title|position|role|job"
    r"|stelle|stellentitel|puesto|cargo|职位名称|职位|岗位)"
    r" ?[:：\n]\s{0,9}(.{3,100})$",
    re.IGNORECASE | re.MULTILINE,
)
_ANNOUNCED = re.compile(
    r"(?:looking for|look for|searching for|seeking|seeks?|hiring|hire|recruiting|needs?|opening for|opportunity for"
    r"|position of|role of|\bas an?|\bas (?:our|the)|suchen|sucht|\bals|buscamos|busca|necesitamos|\bcomo)\b",
    re.IGNORECASE,
)
_SUBJECT = re.compile(r"(?:will|is|to join|position|role|who|works|serves)\b", re.IGNORECASE)
_COLLEAGUE = re.compile(r"\b(?:with|to|by|other|from|and|or|of)\b(?: (?:the|our|an?))? $", re.IGNORECASE)
_CHINESE = re.compile(
    f"(?:招聘|诚聘|寻找|招募)(?:[一两\\d]+[名位个])?([{HAN}A-Za-z+#.]{{0,12}}?(?:[师员]|经理|总监|主管|护士|会计))"
)
_FIGURATIVE = frozenset(
    terms("partner leader lead builder advisor expert owner maker mentor advocate dev head")
)
_CLAUSE = re.compile(r"[^\n,;:!?()|•]+?(?:\.(?<!\b[SJ]r\.)(?=\s)|(?=[\n,;:!?()|•])|$)")
_NUMBER_WORDS = {
    word: number
    for words in (
        "one two three four five six seven eight nine ten eleven twelve",
        "ein zwei drei vier fünf sechs sieben acht neun zehn",
        "un dos tres cuatro cinco seis siete ocho nueve diez",
        "一 两 三 四 五 六 七 八 九 十",
    )
    for number, word in enumerate(words.split(), 1)
}
_NUMBER = rf"(?:\d\d?(?:\.\d)?|{'|'.join(_NUMBER_WORDS)})"
YEARS = re.compile(
    rf"(?<![a-z\d.])(?P<least>{_NUMBER})(?: \(\d+\+?\))?\)? ?(?:\+|plus|or more)?"
    rf"(?: ?(?:[-–—~至到]|to|bis|a) ?(?P<most>{_NUMBER}) ?\+?)?"
    r"[ -]?(?:years?|yrs?|jahren?|años?|年)(?![a-z])(?! (?:old|ago|of age|degree|college|contract|alt|de edad))"
)
_YEARS_ASKED = re.compile(rf"{YEARS.pattern}(?:'? (?:of |de )?(?:experien\w+|\w*erfahrung))?", re.IGNORECASE)
_EXPERIENCE = re.compile(
    r"experien|\bexp\b|erfahrung|praxis|经验|经历|minimum|at least|mindestens|mínimo|\d\+"
)
BOASTS = re.compile(r"\b(?:we have|we've|we bring|our company|for (?:over|more than|nearly)|founded|seit)\b")
_SMALL_PRINT = re.compile(
    r"equal (?:employment )?opportunit|without regard to|regardless of|reasonable accommodation|affirmative action"
    r"|401 ?\(?k|paid time off|dental,? (?:and |& )?vision|e-verify|sexual orientation|veteran status"
    r"|(?:follow|find|like|visit|connect with) us (?:on|at)\b"
)


def relevant(description: str) -> str:
    """The description less the sentences on benefits and equal opportunity, which every posting shares."""
    sentences = re.split(r"(?<=[.\n])(?=\s)|(?<=\n)", description[:READ_CHARACTERS])
    return "".join(sentence for sentence in sentences if not _SMALL_PRINT.search(sentence.lower()))


def title_in(text: str) -> str | None:
    """A labelled title, else a heading, else the title that the text most clearly announces."""
    for found in _LABELLED.finditer(text):
        if title := heading_title(SEGMENTS.split(found[1])[0]):
            return title
    if chinese := _CHINESE.search(text):
        return chinese[1]
    heading = heading_title(text)
    if heading and not _ANNOUNCED.search(heading):
        return heading
    return _announced_title(text)


def years_in(text: str) -> float | None:
    """The first length of experience that is asked for; of a range, its lower end."""
    lower = text.lower()
    for found in YEARS.finditer(lower):
        years = number(found["least"])
        before, after = (
            lower[max(found.start() - 50, 0) : found.start()],
            lower[found.end() : found.end() + 80],
        )
        about_work = len(lower) < 200 or _EXPERIENCE.search(before + found[0] + after)
        if about_work and years <= MOST_YEARS and not BOASTS.search(before.rpartition(".")[2]):
            return years
    return None


def number(written: str) -> float:
    return float(_NUMBER_WORDS.get(written) or written)


def without_years(text: str) -> str:
    return _YEARS_ASKED.sub(" ", text)


def telling(words: list[str]) -> Counter[str]:
    """How often each term stands that could tell one line of work from another."""
    counts = Counter(words)
    generic = generic_terms()
    return Counter(
        {word: n for word, n in counts.items() if len(word) > 1 and word[0].isalpha() and word not in generic}
    )


@cache
def generic_terms() -> frozenset[str]:
    return STOP_WORDS | frozenset(terms(" ".join(listed("generic_words"))))


def _announced_title(text: str) -> str | None:
    """Each mention of a role is a vote, and an early one counts for more."""
    votes: dict[str, float] = {}
    spellings: dict[str, str] = {}
    for clause in _CLAUSE.finditer(text):
        words = clause[0].rstrip(".").split()
        keys = [chunk.replace(" ,", "").rpartition(" ")[2] for chunk in chunk_terms(words)]
        for at, key in enumerate(keys):
            if not is_role(key) or (at + 1 < len(keys) and is_role(keys[at + 1])):
                continue
            start, end = _title_span(words, keys, at)
            if names_role(keys[start:end]):
                name = " ".join(keys[start:end])
                votes[name] = votes.get(name, 0) + _vote(words, keys, start, at, end) * (
                    1.5 - clause.start() / len(text)
                )
                spelling = " ".join(words[start:end])
                spellings[name] = min(
                    spellings.get(name, spelling), spelling, key=lambda one: one.endswith("s")
                )
    best = max(votes, key=votes.__getitem__, default=None)
    return spellings[best] if best and votes[best] >= LEAST_VOTE else None


def _vote(words: list[str], keys: list[str], start: int, at: int, end: int) -> float:
    before = " ".join(words[max(start - 9, 0) : start]) + " "
    announced = _ANNOUNCED.search(before) is not None
    capital = words[start][0].isupper() and (start > 0 or end - start > 1)
    praised = start > 0 and keys[start - 1] in _praise()
    subject = _SUBJECT.match(" ".join(words[end : end + 2])) is not None
    vote = 0.5 + capital + praised + 3 * announced + 1.5 * subject
    if words[at].lower().endswith("s"):
        vote *= 0.4
    if _COLLEAGUE.search(before) and not announced:
        vote *= 0.3
    if keys[at] in _FIGURATIVE:
        vote *= 0.4 if capital else 0.05
    return vote if end - start > 1 else vote * (0.4 if capital or announced else 0.05)


def _title_span(words: list[str], keys: list[str], at: int) -> tuple[int, int]:
    """Widens a role to its title: "Senior Data Engineer", "Director of Sales", "ingeniero de datos"."""

    def belongs(index: int) -> bool:
        word, key = words[index], keys[index]
        if not key or key in STOP_WORDS or key in _praise() or word.endswith(("'s", "’s")) or key.isdigit():
            return False
        if words[at][0].isupper():
            return not word.islower() or seniority(word) is not None
        return key in skill_terms() or not word.islower() or seniority(word) is not None

    start, end = at, at + 1
    while start and at - start < TITLE_WORDS_BEFORE_ROLE and belongs(start - 1):
        start -= 1
    if end + 1 < len(words) and keys[end] in ("of", "de") and belongs(end + 1):
        end += 2
        while end < min(len(words), at + 5) and belongs(end):
            end += 1
    elif end < len(words) and words[end] in ("I", "II", "III", "IV"):
        end += 1
    return start, end


@cache
def _praise() -> frozenset[str]:
    return frozenset(terms(" ".join(listed("praise"))))
