"""The text of a search box as tokens that always parse, with a note for each part that had to be left out."""

import re
from collections.abc import Iterator

from lark import Token

from talentloop.schemas import limits
from talentloop.schemas.errors import InvalidInput
from talentloop.serving.language.words import STOP_WORDS, terms

PROSE_WORDS = 30
PROSE_STOP_WORDS = 3
"""A longer text with this many small words outside quotes is a pasted description, whose "and" is a word."""
FIELDS = {
    name: names.split()[0]
    for names in (
        "title titles intitle current_title currenttitle",
        "past_title past_titles pasttitle pasttitles past-title past previous_title previous",
        "company companies employer",
        "skill skills",
        "school schools university",
        "degree degrees",
        "certificate certificates cert certs certification license licence",
        "place location loc city",
        "tag tags",
    )
    for name in names.split()
}

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("“”„‟«»「」＂″", '"') | {"（": "(", "）": ")", "：": ":", "｜": "|"}
)
# Brackets that belong to a word, as in 401(k) and Entwickler(in), group nothing.
_WORD_BRACKETS = re.compile(
    r"(?<=[a-z0-9])(?<!AND)(?<!\band)(?<!\bor)(?<!\bnot)\((?:(in|innen|r|a|as|s)|(\w))\)"
)
_ALONE, _FIRST, _OPERAND_NEXT = r'(?![^\s()"])', r"(?<![^\s(,|&])", r'(?=[^\W\d]|["(.])'
_TOKEN = re.compile(
    "|".join(
        f"(?P<{kind}>{pattern})"
        for kind, pattern in {
            "PHRASE": r'(?:(?<![a-zA-Z0-9])|(?<=\bAND)|(?<=\bOR)|(?<=\bNOT))"[^"]*"(?:~\d{0,3})?',
            "FIELD": f"(?i:{'|'.join(FIELDS)}):",
            "GENDERS": r"(?i:\([mwfdxh](?:/[mwfdxh]){1,2}\))",
            "_AND": f"AND{_ALONE}|&&",
            "_OR": rf"(?:AND/)?OR{_ALONE}|\|\|",
            "_NOT": f"NOT{_ALONE}",
            "NEAR": rf"(?:NEAR|(?i:near|w)/\d{{1,3}}){_ALONE}|AROUND\(\d{{1,3}}\)",
            "_MINUS": f"{_FIRST}[-‐‑‒–—−－]{_OPERAND_NEXT}",
            "_PLUS": rf"{_FIRST}\+{_OPERAND_NEXT}",
            "_OPEN": r"\(",
            "_CLOSE": r"\)",
            "PIPE": r"\|",
            "COMMA": r"[,，](?!\d{3}\b)",
            "QUOTE": '"',
            "WORD": r'(?:(?!&&)[^\s()"|,，]|,(?=\d{3}\b))+',
        }.items()
    )
)
_ANY_CASE = {"and": "_AND", "&": "_AND", "or": "_OR", "and/or": "_OR", "|": "_OR", "not": "_NOT"}
_WEB_ONLY = re.compile(r"(?i:site|inurl|filetype|ext):\S")
_ODD = (
    (re.compile(r"(?<=\w)(?:\^\d+(?:\.\d+)?|~\d?)$"), "weights and fuzzy matching are not supported"),
    (re.compile(r"^\*(?=\w+$)"), "a star works only at the end of a word"),
    (re.compile(r"^(?i:intext):(?=\S)"), "the whole text is always searched"),
)
_UNKNOWN_FIELD = re.compile(r"([^\W\d]{2,}):(?!//)(?=\S)")
_PREFIXES = ("_NOT", "_MINUS", "_PLUS", "FIELD")
_OPERANDS = ("WORD", "PHRASE", "_CLOSE")
_JOINS = ("_AND", "_OR", "NEAR")


def tokens(text: str, unused: list[str]) -> list[Token]:
    """Adds its notes to `unused`."""
    text = _WORD_BRACKETS.sub(lambda found: f"-{found[2]}" if found[2] else "", text.translate(_TYPOGRAPHY))
    found = [Token(str(one.lastgroup), one[0]) for one in _TOKEN.finditer(text)]
    if _is_prose(found):
        return _repaired(_as_sentence(found), [])
    boolean = any(one.type == "PHRASE" for one in found) or _has_grouping(found)
    # In plain words, a stray bracket or an inch mark is no attempt at syntax.
    notes = unused if boolean or any(one.type in (*_JOINS, *_PREFIXES) for one in found) else []
    found = list(_understood(found, notes))
    return _repaired(_as_sentence(_with_operators(found) if boolean else found), notes)


def _is_prose(found: list[Token]) -> bool:
    words = [one.lower() for one in found if one.type == "WORD" and one.lower() not in _ANY_CASE]
    return len(words) > PROSE_WORDS and sum(word in STOP_WORDS for word in words) >= PROSE_STOP_WORDS


def _has_grouping(found: list[Token]) -> bool:
    """Whether some bracket holds an operator or stands beside one. Any other is an aside, as in "nurse (nights)"."""
    depth, beside = 0, False
    for token, following in zip(found, [*found[1:], Token("END", "")], strict=False):
        joins = token.type in _JOINS or (token.lower() in (*_ANY_CASE, "near") and not _is_filler(following))
        if (depth and (joins or token.type == "COMMA")) or (joins and (beside or following.type == "_OPEN")):
            return True
        depth = max(depth + (token.type == "_OPEN") - (token.type == "_CLOSE"), 0)
        beside = token.type == "_CLOSE"
    return False


def _understood(found: list[Token], unused: list[str]) -> Iterator[Token]:
    """Less the syntax of other search engines."""
    for token in found:
        if token.type == "QUOTE":
            unused.append('": the quotation mark has no partner, and was ignored')
        elif token.type == "WORD" and (_WEB_ONLY.match(token) or re.fullmatch(r"\^\d+(?:\.\d+)?", token)):
            unused.append(f"{token}: works only in other search engines, and was ignored")
            token = Token("WORD", "")
        elif token.type == "WORD":
            for pattern, why in _ODD:
                if (bare := pattern.sub("", token)) != token:
                    unused.append(f"{token}: {why}, so it was read as {bare}")
                    token = Token("WORD", bare)
            if field := _UNKNOWN_FIELD.match(token):
                unused.append(f"{field[0]} is not a field, and was read as a word")
        yield token


def _with_operators(found: list[Token]) -> list[Token]:
    """A string with quotes or brackets is Boolean: its operators count in any case, and commas mean OR."""
    read, depth = [*found, Token("END", ""), Token("END", "")], 0
    for at, token in enumerate(found):
        following = read[at + 1]
        if token.type in ("WORD", "PIPE") and not _is_filler(following):
            near = token.lower() == "near" and (depth or following.type in ("PHRASE", "_OPEN"))
            read[at] = Token("NEAR" if near else _ANY_CASE.get(token.lower(), token.type), token)
        depth = max(depth + (token.type == "_OPEN") - (token.type == "_CLOSE"), 0)
    depth = 0
    for at, token in enumerate(read):
        depth = max(depth + (token.type == "_OPEN") - (token.type == "_CLOSE"), 0)
        if token.type == "COMMA" and read[at - 1].type in _OPERANDS:
            before, after = read[at - 2 : at] if at > 1 else [read[-1], read[0]], read[at + 1 : at + 3]
            # Outside brackets it parts only single items: "data engineer", 5 years lists no alternatives.
            single = all({one.type for one in pair} != {"WORD"} for pair in (before, after))
            if after[0].type in ("WORD", "PHRASE", "_OPEN", "FIELD") and (depth or single):
                read[at] = Token("_OR", token)
    return read[:-2]


def _is_filler(token: Token) -> bool:
    """As in "not from banking", which is a sentence, and bans no word."""
    return token.type == "WORD" and str(token) in STOP_WORDS and str(token) not in (*_ANY_CASE, "it")


def _as_sentence(found: list[Token]) -> Iterator[Token]:
    """A comma that is no operator stays with its word, where it ends a title or a skill."""
    for token, following in zip(found, [*found[1:], None], strict=False):
        if token.type == "WORD" and following and following.type == "COMMA":
            yield Token("WORD", f"{token},")
        elif token.type not in ("COMMA", "PIPE", "QUOTE", "GENDERS"):
            yield token


def _repaired(found: Iterator[Token], unused: list[str]) -> list[Token]:
    """Drops what has no words, operators that lack an operand and stray brackets, and closes open ones."""
    kept: list[Token] = []
    depth = 0

    def drop(token: Token) -> None:
        unused.append(f"{token} has nothing to apply to, and was ignored")

    def close() -> None:
        while kept and kept[-1].type not in (*_OPERANDS, "_OPEN"):
            drop(kept.pop())
        if kept and kept[-1].type == "_OPEN":
            kept.pop()
        elif depth:
            kept.append(Token("_CLOSE", ")"))

    for token in found:
        if token.type in ("WORD", "PHRASE") and not terms(token.rpartition('"')[0] or token):
            if token.strip("-‐‑‒–—−") == "" != token:
                unused.append(f"{token} bans a word only with no space after it, and was ignored")
            while kept and kept[-1].type in _PREFIXES:
                kept.pop()
        elif token.type == "_CLOSE":
            if depth:
                close()
                depth -= 1
            else:
                unused.append(") closes no bracket, and was ignored")
        elif token.type in _JOINS:
            if kept and kept[-1].type in _OPERANDS:
                kept.append(token)
            else:
                drop(token)
        elif token.type not in _PREFIXES or all(token.type != one.type for one in _trailing_prefixes(kept)):
            kept.append(token)
            depth += token.type == "_OPEN"
            if depth > limits.SEARCH_BOX_NESTING:
                raise InvalidInput(
                    f"The search text has brackets more than {limits.SEARCH_BOX_NESTING} deep. Close or remove some."
                )
    if depth:
        unused.append("( is never closed, so it reaches to the end")
    while depth:
        close()
        depth -= 1
    close()
    return kept


def _trailing_prefixes(kept: list[Token]) -> Iterator[Token]:
    for token in reversed(kept):
        if token.type not in _PREFIXES:
            return
        yield token
