"""One form for words that differ only by gender. Profiles and queries both pass through it."""

import re

from talentloop.serving.language.folding import WORD, Memo, fold
from talentloop.serving.language.lists import lines

_ROWS = [line.split() for line in lines("gendered")]
_WORDS = {fold(form): row[0].strip("_") for row in _ROWS if row[0][0] != "-" for form in row}
_ENDINGS = {fold(form): row[0][1:] for row in _ROWS if row[0][0] == "-" for form in row[1:]}
_ENDING = re.compile(f"(.*?)({'|'.join(ending.lstrip('.') for ending in _ENDINGS)})")
_STEM_LETTERS = {ending.lstrip("."): (ending.count("."), common) for ending, common in _ENDINGS.items()}
_LAST_LETTERS = tuple(_STEM_LETTERS)
_ACRONYMS = frozenset(["ER", "HIM", "HIS", "LA", "SE", "MAN", "MR", "SON"])
_LOOKALIKES = frozenset(["informatica", "glycerin", "human", "german", "roman", "ottoman", "postman"])

# "(m/w/d)", "Entwickler*in", "enfermero/a": ways to write that a word is meant for every gender.
_INCLUSIVE = re.compile(
    r"\(?\b[mwfhd](?:[/|][mwfhdx]){1,3}\b\)?"
    r"|(?<=[^\W\d]{4})(?:[*:_/]-?(?:in|innen|r|a|as|frau)\b(?!-)|\(-?(?:in|innen|r|a|as)\))",
    re.IGNORECASE,
)
_CHINESE = re.compile("她|女士|先生|小姐|[男女](?:性|生)?(?![装科排篮足])")
_HEALTH = re.compile(r"\b((?:wo)?men)['’]?s['’]? (health|wear)", re.IGNORECASE)
_HEALTH_CUE = re.compile(r" (?:[Hh]ealth|HEALTH|[Ww]ear|WEAR)")
_LEAVE = re.compile(r"\b[mp]aternity(?= leave)", re.IGNORECASE)


def neutral(text: str) -> str:
    """The text on one line, with "she" as "they", "waitress" as "waiter" and "Entwicklerin" as "Entwickler"."""
    return "".join(_CHUNKS.over(neutral_phrases(text)))[1:]


def neutral_phrases(text: str) -> str:
    """The first step of `neutral`: what needs more than one word to decide."""
    # Women's health is a line of work, not a fact about the writer.
    if _HEALTH_CUE.search(text):
        text = _HEALTH.sub(r"\1s\2", text)
    return _LEAVE.sub("parental", text) if "aternity" in text or "ATERNITY" in text else text


def neutral_chunk(chunk: str) -> str:
    """The second step, for what stands between two spaces. Anything left comes after one space."""
    chunk = WORD.sub(_word, chunk if chunk.isalnum() else _INCLUSIVE.sub("", chunk))
    if not chunk.isascii():
        chunk = _CHINESE.sub(lambda found: "他" if found[0] == "她" else "", chunk)
    return f" {chunk}" if chunk else ""


def _word(found: re.Match[str]) -> str:
    word = found[0]
    if word in _ACRONYMS or word.lower() in _LOOKALIKES:
        return word
    folded = fold(word)
    common = _WORDS.get(folded)
    if common is None:
        parts = _ENDING.fullmatch(folded) if folded.endswith(_LAST_LETTERS) else None
        if not parts or len(parts[1]) < _STEM_LETTERS[parts[2]][0]:
            return word
        # The stem keeps its accents wherever folding left its length alone.
        ending = _STEM_LETTERS[parts[2]][1]
        stem = word[: -len(parts[2])] if parts[1] else ""
        return stem + (ending.upper() if word.isupper() else ending if stem else _cased(ending, word))
    return _cased(common, word)


def _cased(common: str, word: str) -> str:
    return common.upper() if word.isupper() else common.capitalize() if word[0].isupper() else common


_CHUNKS = Memo(neutral_chunk)
