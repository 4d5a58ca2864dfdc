"""Text to index terms. Profiles, queries, skills and evidence all use this one analysis.

Only number and gender are folded, so `-manager` does not ban "managed". No language is guessed: a word has the
same terms wherever it stands.
"""

import re
import threading
from operator import itemgetter

import Stemmer

from talentloop.serving.language.folding import HAN, Memo, fold, is_han
from talentloop.serving.language.gender import neutral, neutral_chunk, neutral_phrases
from talentloop.serving.language.lists import listed

PAUSE = ","
"""The term for punctuation that ends a list item or a sentence. Skills do not reach across it; phrases do."""
LONGEST_WORD = 60

TOKEN = re.compile(
    rf"""[{HAN}]+
    | (?:(?<![a-z0-9.])|(?<=\basp)|(?<=\bvb)|(?<=\bado)|(?<=\bml)|(?<=\bmicrosoft))\.net(?![a-z])
    | (?<![a-z])(?:[a-z]\.){{1,4}}[a-z](?![a-z+\#])
    | (?<![a-z])[a-z]{{1,2}}&[a-z]{{1,2}}(?![a-z])
    | (?<![a-z])(?:[a-z]\#|[a-z]+\+\+|(?:a|security|network)\+(?![a-z]))
    | [^\W_{HAN}]+(?:'s(?![a-z]))?
    | [,;:!?()|•·、。]|\.$""",
    re.VERBOSE | re.IGNORECASE,
)
_PRONOUN_IT = re.compile(r"\W*[Ii]t(?:['’]s)?\W*")
_TYPED_UMLAUT = re.compile(r"(?<=f)ue(?=hr)|(?<=pr)ue(?=f)|(?<=b)ue(?=ro)|(?<=\w\w)ae(?=ft|nn|uf|t$|ts)")
_PLURAL = re.compile(
    r"(?<=..)ies$|(?:(?<=ss)|(?<=[cs]h)|(?<=.x)|(?<=..[dst]or)(?<!stor)|(?<=.ion))es$"
    r"|(?:(?<=..ung)|(?<=..bank)|(?<=....ist)|(?<=....[ae]nt))en$|(?<=..eur)e$|(?<=...)(?<![siu])s$"
)
_NOT_PLURAL = listed("not_plural")
COMPOUND_HEADS = listed("compound_heads")
_COMPOUND = re.compile(f"(.{{3,}}?)({'|'.join(sorted(COMPOUND_HEADS))})")
_HEAD_ENDINGS = tuple(COMPOUND_HEADS)
_WHOLE = frozenset(["psychoanalyst", "begleiter", "mitarbeiter", "bearbeiter", "verarbeitung", "anleitung"])
_STEMMERS = threading.local()

STOP_WORDS = listed("stop_words")


def analysed(text: str) -> tuple[str, str]:
    """Prose in its `neutral` form, and marked: as its terms and pauses, each after one space."""
    pairs = list(_CHUNKS.over(neutral_phrases(text)))
    return "".join(map(itemgetter(0), pairs))[1:], "".join(map(itemgetter(1), pairs))


def terms(text: str) -> list[str]:
    """The terms of a title, a skill or a query. Here "it" is taken to be IT, however it is written."""
    return unpaused(marked_short(text)).split()


def marked_short(text: str) -> str:
    """The terms and pauses of a title, a skill or a query."""
    return "".join(_SHORT_CHUNKS.over(neutral(text)))


def chunk_terms(chunks: list[str]) -> list[str]:
    """The terms and pauses of each chunk of a text as it was written, so that terms can be traced to their place."""
    return [_CHUNKS[chunk][1] for chunk in chunks]


def unpaused(marked_text: str) -> str:
    return marked_text.replace(f" {PAUSE}", "")


def stems(words: list[str]) -> list[str]:
    """Terms cut to their roots, which joins "accountant" with "accounting". For ranking, never for filters."""
    if not hasattr(_STEMMERS, "english"):
        _STEMMERS.english = Stemmer.Stemmer("english")
    return list(_STEMMERS.english.stemWords([_root(word) for word in words]))


def split_prefix(prefix: str) -> str | None:
    """ "softwareentw" as "software entw", where the letters may end inside the last part of a compound."""
    for cut in range(3, len(prefix) - 2):
        if any(head.startswith(prefix[cut:]) for head in COMPOUND_HEADS):
            return f"{' '.join(_parts(prefix[:cut]))} {prefix[cut:]}"
    return None


def _root(word: str) -> str:
    """Takes off the German and Spanish endings that tell a trade from the person who does it."""
    return re.sub(r"(?<=.{5})(?:ung|acion|ador|eria|ero)$", "", word)


def _short_chunk(chunk: str) -> str:
    found: list[str] = []
    for token in TOKEN.findall(fold(chunk)):
        if is_han(token):
            found += [token[start : start + 2] for start in range(max(len(token) - 1, 1))]
        elif token == ".net":
            found.append(token)
        elif token[0].isalnum():
            found += _parts(token.removesuffix("'s").replace(".", "")[:LONGEST_WORD])
        else:
            found.append(PAUSE)
    return "".join(f" {term}" for term in found)


def _chunk(chunk: str) -> tuple[str, str]:
    plain = neutral_chunk(chunk)
    marked = "" if _PRONOUN_IT.fullmatch(chunk) else _short_chunk(plain)
    # Most words are their own term, and then one string serves twice.
    return plain, plain if marked == plain else marked


def _parts(word: str) -> list[str]:
    if word not in _NOT_PLURAL:
        if "ue" in word or "ae" in word:
            word = _TYPED_UMLAUT.sub(lambda found: found[0][0], word)
        if word.endswith(("s", "en", "eure")):
            word = _PLURAL.sub(lambda found: "y" if found[0] == "ies" else "", word)
    divisible = word.endswith(_HEAD_ENDINGS) and word not in _WHOLE and word not in COMPOUND_HEADS
    compound = _COMPOUND.fullmatch(word) if divisible else None
    return [*_parts(compound[1]), compound[2]] if compound else [word]


_CHUNKS = Memo(_chunk)
_SHORT_CHUNKS = Memo(_short_chunk)
