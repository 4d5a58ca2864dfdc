"""The search box. Plain words are preferences; whatever uses its syntax is required or banned."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Literal

from lark import Lark, Token, Transformer, v_args

from talentloop.schemas import limits
from talentloop.schemas.errors import InvalidInput
from talentloop.serving.language.words import terms

SHORTEST_PREFIX = 2
_TYPOGRAPHY = str.maketrans(dict.fromkeys("“”„‟«»「」＂", '"') | {"（": "(", "）": ")", "：": ":", "−": "-"})
# Brackets that belong to a word, as in 401(k) and Entwickler(in), group nothing.
_WORD_BRACKETS = re.compile(r"(?<=[a-z0-9])(?<!AND)\((?:(in|innen|r|a|as|s)|(\w))\)")
_PREFIXES = ("_NOT", "_MINUS", "_PLUS", "FIELD")
_OPERANDS = ("WORD", "PHRASE", "_CLOSE")


@dataclass(frozen=True)
class Term:
    """A word or a phrase, as it was typed."""

    text: str
    field: str | None = None
    prefix: bool = False
    plain: bool = False


@dataclass(frozen=True)
class Group:
    kind: Literal["all", "any", "none", "without", "run"]
    """`without` is `none` written as NOT; a `run` is things side by side."""
    parts: tuple["Term | Group", ...]


Node = Term | Group


@dataclass(frozen=True)
class Box:
    conditions: tuple[Node, ...] = ()
    """All must hold."""
    wanted: tuple[Term, ...] = ()
    """Everything that is not banned, in the order typed."""


@lru_cache(256)
def parse(text: str | None) -> Box:
    """Reads any text. Only a query past a limit is refused."""
    if not text:
        return Box()
    if len(text) > limits.SEARCH_BOX_CHARACTERS:
        raise InvalidInput(
            f"The search text has {len(text):,} characters, and at most {limits.SEARCH_BOX_CHARACTERS:,} are read. "
            "Send a long text as `job_description`."
        )
    text = _WORD_BRACKETS.sub(lambda found: f"-{found[2]}" if found[2] else "", text.translate(_TYPOGRAPHY))
    parser = _parser().parse_interactive("")
    for token in _repaired(_parser().lex(text)):
        parser.feed_token(token)
    root: Group = parser.feed_eof()  # type: ignore[no-untyped-call]
    conditions = tuple(_conditions(root))
    count = sum(1 for condition in conditions for _ in _leaves(condition, True))
    if count > limits.SEARCH_BOX_TERMS:
        raise InvalidInput(
            f"The search text requires or bans {count:,} terms, and at most {limits.SEARCH_BOX_TERMS} are allowed. "
            "Split it into several searches."
        )
    return Box(conditions, tuple(term for term, positive in _leaves(root, True) if positive))


def _repaired(tokens: Iterator[Token]) -> list[Token]:
    """Drops what has no words, operators that lack an operand and stray brackets, and closes open ones."""
    kept: list[Token] = []
    depth = 0

    def close() -> None:
        while kept and kept[-1].type not in (*_OPERANDS, "_OPEN"):
            kept.pop()
        if kept and kept[-1].type == "_OPEN":
            kept.pop()
        elif depth:
            kept.append(Token("_CLOSE", ")"))

    for token in tokens:
        last = kept[-1].type if kept else None
        if token.type in ("WORD", "PHRASE") and not terms(token):
            while kept and kept[-1].type in _PREFIXES:
                kept.pop()
        elif token.type == "_CLOSE":
            if depth:
                close()
                depth -= 1
        elif token.type in ("_AND", "_OR"):
            if last in _OPERANDS:
                kept.append(token)
        elif token.type not in _PREFIXES or all(
            token.type != earlier.type for earlier in _trailing_prefixes(kept)
        ):
            kept.append(token)
            depth += token.type == "_OPEN"
            if depth > limits.SEARCH_BOX_NESTING:
                raise InvalidInput(
                    f"The search text has brackets more than {limits.SEARCH_BOX_NESTING} deep. Close or remove some."
                )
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


@v_args(inline=True)
class _Nodes(Transformer[Token, Node]):
    def start(self, *parts: Node) -> Node:
        return Group("run", parts)

    run = start

    def any(self, *parts: Node) -> Node:
        return Group("any", parts) if len(parts) > 1 else parts[0]

    def all(self, *parts: Node) -> Node:
        return Group("all", parts) if len(parts) > 1 else parts[0]

    def without(self, part: Node) -> Node:
        return Group("without", (part,))

    def banned(self, part: Node) -> Node:
        return Group("none", (part,))

    def required(self, part: Node) -> Node:
        return Group("all", (part,))

    def field(self, name: Token, part: Node) -> Node:
        if isinstance(part, Group):
            return Group(part.kind, tuple(self.field(name, inner) for inner in part.parts))
        return replace(part, field=part.field or name.lower().rstrip("s:"), plain=False)

    def word(self, token: Token) -> Node:
        term = _term(token)
        return replace(term, plain=not term.prefix)

    def phrase(self, token: Token) -> Node:
        return _term(token[1:-1].strip())


def _term(text: str) -> Term:
    stem = text.rstrip(",;").rstrip("*")
    # Asterisks on both sides are emphasis.
    starred = text.rstrip(",;").endswith("*") and not text.startswith("*")
    prefix = starred and re.search(rf"[^\W_]{{{SHORTEST_PREFIX}}}$", stem) is not None
    return Term(stem if prefix else str(text), prefix=prefix)


def _conditions(node: Node) -> Iterator[Node]:
    if isinstance(node, Term):
        if not node.plain:
            yield node
    elif node.kind != "run":
        yield node
    else:
        for part, following in zip(node.parts, (*node.parts[1:], None), strict=False):
            # "nurse NOT manager" is Boolean for "nurse AND NOT manager".
            if isinstance(following, Group) and following.kind == "without":
                yield part
            else:
                yield from _conditions(part)


def _leaves(node: Node, positive: bool) -> Iterator[tuple[Term, bool]]:
    if isinstance(node, Term):
        yield node, positive
    else:
        for part in node.parts:
            yield from _leaves(part, positive != (node.kind in ("none", "without")))


@cache
def _parser() -> Lark:
    return Lark.open_from_package(
        "talentloop.serving.language", "box.lark", parser="lalr", lexer="basic", transformer=_Nodes()
    )
