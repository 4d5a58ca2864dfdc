"""The search box. Plain words are preferences; whatever uses its syntax is required or banned."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any, Literal

from lark import Lark, Token, Transformer, v_args
from lark.lexer import Lexer

from talentloop.schemas import limits
from talentloop.schemas.errors import InvalidInput
from talentloop.serving.language.box_tokens import FIELDS, tokens

SHORTEST_PREFIX = 2
NEAR_WORDS = 10
"""How many words may stand between the two sides of a NEAR that names no distance."""
MOST_NOTES = 20
_NOT_THE_WORK = ("school", "place", "tag")
"""Fields that filter, and say nothing of the job that is wanted."""


@dataclass(frozen=True)
class Term:
    """A word or a phrase, as it was typed."""

    text: str
    field: str | None = None
    prefix: bool = False
    plain: bool = False
    slop: int = 0
    """How far a phrase's words may move."""


@dataclass(frozen=True)
class Group:
    kind: Literal["all", "any", "none", "without", "run", "near"]
    """`without` is `none` written as NOT; a `run` is things side by side."""
    parts: tuple["Term | Group", ...]
    gap: int = 0
    """For `near`: how many other words may stand among the parts."""


Node = Term | Group


@dataclass(frozen=True)
class Box:
    conditions: tuple[Node, ...] = ()
    """All must hold."""
    wanted: tuple[Term, ...] = ()
    """Everything that is not banned, in the order typed."""
    unused: tuple[str, ...] = ()
    """A note for each part that was not used as typed."""

    @property
    def required(self) -> str:
        """The conditions, with every operator and bracket written out."""
        return _written(Group("all", self.conditions), bracket=False)

    @property
    def preferred(self) -> list[str]:
        """The words that only rank, as typed: those outside every condition."""
        bound = {id(term) for condition in self.conditions for term, _ in _leaves(condition, True)}
        return [term.text for term in self.wanted if id(term) not in bound]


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
    unused: list[str] = []
    parser = _parser().parse_interactive("")
    for token in tokens(text, unused):
        parser.feed_token(token)
    root: Group = parser.feed_eof()  # type: ignore[no-untyped-call]
    conditions = tuple(_conditions(root))
    count = sum(1 for condition in conditions for _ in _leaves(condition, True))
    if count > limits.SEARCH_BOX_TERMS:
        raise InvalidInput(
            f"The search text requires or bans {count:,} terms, and at most {limits.SEARCH_BOX_TERMS} are allowed. "
            "Split it into several searches."
        )
    wanted = tuple(
        term for term, positive in _leaves(root, True) if positive and term.field not in _NOT_THE_WORK
    )
    unused += ["NEAR joins words, phrases and their alternatives, so it was read as AND"] * _strays(root)
    return Box(conditions, wanted, tuple(note[:200] for note in dict.fromkeys(unused))[:MOST_NOTES])


def is_positional(node: Node) -> bool:
    """Whether it stands at some place in the text of one field, and so can be near another."""
    fields = {term.field for term, _ in _leaves(node, True)}
    if len(fields) > 1 or not fields <= {None, "title", "past_title", "company"}:
        return False
    return isinstance(node, Term) or (
        node.kind in ("any", "near", "run") and all(map(is_positional, node.parts))
    )


def _strays(node: Node) -> bool:
    if isinstance(node, Term):
        return False
    return (node.kind == "near" and not is_positional(node)) or any(map(_strays, node.parts))


def _written(node: Node, *, bracket: bool = True) -> str:
    if isinstance(node, Term):
        text = node.text.rstrip(",;") + "*" * node.prefix
        text = f'"{text}"' if " " in text or node.slop else text
        return (f"{node.field}:" if node.field else "") + text + (f"~{node.slop}" if node.slop else "")
    if node.kind in ("none", "without"):
        return f"NOT {_written(node.parts[0])}"
    if len(node.parts) == 1:
        return _written(node.parts[0], bracket=bracket)
    near = node.kind == "near" and is_positional(node)
    joined = (f" NEAR/{node.gap} " if near else " OR " if node.kind == "any" else " AND ").join(
        map(_written, node.parts)
    )
    return f"({joined})" if bracket else joined


@v_args(inline=True)
class _Nodes(Transformer[Token, Node]):
    def start(self, *parts: Node) -> Node:
        return Group("run", parts)

    run = start

    def any(self, *parts: Node) -> Node:
        return Group("any", parts) if len(parts) > 1 else parts[0]

    def all(self, *parts: Node) -> Node:
        return Group("all", parts) if len(parts) > 1 else parts[0]

    def near(self, *items: Any) -> Node:
        """Parts, with an operator between each two. A chain is one group, whose distances add up."""
        gaps = [int(re.sub(r"\D", "", operator) or NEAR_WORDS) for operator in items[1::2]]
        return Group("near", items[::2], sum(gaps))

    def without(self, part: Node) -> Node:
        return Group("without", (part,))

    def banned(self, part: Node) -> Node:
        return Group("none", (part,))

    def required(self, part: Node) -> Node:
        return Group("all", (part,))

    def field(self, name: Token, part: Node) -> Node:
        if isinstance(part, Group):
            return replace(part, parts=tuple(self.field(name, inner) for inner in part.parts))
        return replace(part, field=part.field or FIELDS[name.lower()[:-1]], plain=False)

    def word(self, token: Token) -> Node:
        term = _term(token)
        return replace(term, plain=not term.prefix)

    def phrase(self, token: Token) -> Node:
        text, _, slop = token[1:].rpartition('"')
        return replace(_term(text.strip()), slop=int(slop[1:] or 2) if slop else 0)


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


class _Fed(Lexer):
    """The parser is fed its tokens."""

    def __init__(self, _: object) -> None: ...

    def lex(self, *_: Any) -> Iterator[Token]:
        return iter(())


@cache
def _parser() -> Lark:
    return Lark.open_from_package(
        "talentloop.serving.language", "box.lark", parser="lalr", lexer=_Fed, transformer=_Nodes()
    )
