"""A search's OpenSearch clauses as functions of a batch, so that a filter has one definition everywhere."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from hashlib import blake2b
from itertools import count
from math import inf
from operator import or_

import orjson

from talentloop.serving.alerts.batch import Batch, Bits, TermLists, bits_of, number, rows
from talentloop.serving.alerts.proximity import in_order, spans, within_slop
from talentloop.serving.search.retrieve import dsl
from talentloop.serving.search.retrieve.dsl import Clause

Condition = Callable[[Batch], Bits]
_LAST = "\U0010ffff"


def passing(conditions: Iterable[Condition], batch: Batch, among: Bits) -> Bits:
    """Those who pass them all. A condition is worked out once for a batch, and only if someone is left."""
    known = batch.known
    for condition in conditions:
        if not among:
            break
        if (bits := known.get(condition)) is None:
            bits = known[condition] = condition(batch)
        among &= bits
    return among


class Compiler:
    """Equal clauses give the same function, so searches share its result.

    A clause such as `{"range": ...}` is compiled by the method of its name, here `_range`.
    """

    def __init__(self, types: Mapping[str, str]) -> None:
        self.types = types
        self.lists: dict[str, TermLists] = {}
        self._numbers = count()
        self._made: dict[bytes, Condition] = {}

    def condition(self, clause: Clause) -> Condition:
        key = blake2b(orjson.dumps(clause), digest_size=16).digest()
        if key not in self._made:
            ((kind, body),) = clause.items()
            self._made[key] = getattr(self, f"_{kind}")(body)
        return self._made[key]

    def _match_all(self, _: Clause) -> Condition:
        return lambda batch: batch.everyone

    def _match_none(self, _: Clause) -> Condition:
        return lambda _: 0

    def _bool(self, body: Clause) -> Condition:
        each, some, none = (
            [self.condition(one) for part in parts for one in body.get(part, ())]
            for parts in (("filter", "must"), ("should",), ("must_not",))
        )
        if len(only := each + some) == 1 and not none:
            return only[0]

        def condition(batch: Batch) -> Bits:
            bits = passing(each, batch, batch.everyone)
            if some:
                bits = reduce(or_, [passing((one,), batch, bits) for one in some])
            for one in none:
                bits ^= passing((one,), batch, bits)
            return bits

        return condition

    def _term(self, body: Clause) -> Condition:
        return self._terms({field: [term] for field, term in body.items()})

    def _terms(self, body: Clause) -> Condition:
        ((field, listed),) = body.items()
        numbers, own = self.lists.setdefault(field, {}), (next(self._numbers),)
        for term in listed:
            numbers[term] = numbers.get(term, ()) + own
        return lambda batch: batch.listed(field).get(own[0], 0)

    def _exists(self, body: Clause) -> Condition:
        return lambda batch: batch.having(body["field"])

    def _range(self, body: Clause) -> Condition:
        ((field, bounds),) = body.items()
        if self.types[field] == "keyword":
            return self._between(field, bounds["gte"], bounds["lte"])
        least, most, above, below = (
            number(bounds.get(name, default))
            for name, default in (("gte", -inf), ("lte", inf), ("gt", -inf), ("lt", inf))
        )

        def condition(batch: Batch) -> Bits:
            values = batch.numbers(field)
            return bits_of((values >= least) & (values <= most) & (values > above) & (values < below))

        return condition

    def _geo_distance(self, body: Clause) -> Condition:
        km = float(body["distance"].removesuffix("km"))
        return lambda batch: batch.within(body["point"]["lat"], body["point"]["lon"], km)

    def _prefix(self, body: Clause) -> Condition:
        ((field, start),) = body.items()
        return self._between(field, start, start + _LAST)

    def _regexp(self, body: Clause) -> Condition:
        ((field, pattern),) = body.items()
        fits = re.compile(pattern).fullmatch
        return lambda batch: reduce(
            or_, [bits for term, bits in batch.postings(field).items() if fits(term)], 0
        )

    def _match_phrase(self, body: Clause) -> Condition:
        ((field, asked),) = body.items()
        text, slop = (asked, 0) if isinstance(asked, str) else (asked["query"], asked.get("slop", 0))
        words = text.split()
        each = [self.condition({"term": {field: word}}) for word in words]
        if len(each) == 1:
            return each[0]
        return _checked(
            field, each, lambda held: within_slop(words, held, slop) if slop else in_order(words, held)
        )

    def _match_phrase_prefix(self, body: Clause) -> Condition:
        ((field, asked),) = body.items()
        words = asked["query"].split()
        each = [self.condition({"term": {field: word}}) for word in words[:-1]]
        return _checked(field, each, lambda held: in_order(words, held, open_ended=True))

    def _span_near(self, body: Clause) -> Condition:
        field, words = _words_of(clause := {"span_near": body})
        return _checked(field, [self.condition(words)], lambda held: bool(spans(clause, held)))

    def _between(self, field: str, first: str, last: str) -> Condition:
        def condition(batch: Batch) -> Bits:
            terms, postings = batch.sorted_terms(field), batch.postings(field)
            found = terms[bisect_left(terms, first) : bisect_left(terms, last + "\0")]
            return reduce(or_, [postings[term] for term in found], 0)

        return condition


def _words_of(span: Clause) -> tuple[str, Clause]:
    """Its field, and a clause for the words that it needs, wherever they stand."""
    ((kind, body),) = span.items()
    if kind == "span_term":
        return next(iter(body)), {"term": body}
    if kind == "span_multi":
        ((field, start),) = body["match"]["prefix"].items()
        return field, {"prefix": {field: start["value"]}}
    fields, parts = zip(*map(_words_of, body["clauses"]), strict=True)
    return fields[0], dsl.any_of(parts) if kind == "span_or" else dsl.all_of(parts)


def _checked(field: str, each: list[Condition], fits: Callable[[list[str]], bool]) -> Condition:
    """Positions are looked at only in the documents that have every word."""

    def condition(batch: Batch) -> Bits:
        return sum(
            1 << row for row in rows(passing(each, batch, batch.everyone)) if fits(batch.words(field, row))
        )

    return condition
