"""What a search says of itself: how its text was read, and why it found nobody, or nobody who qualifies."""

from math import inf

from talentloop.schemas.response import BoxReading
from talentloop.serving.language.box import parse
from talentloop.serving.search.funnel import Funnel, Ranked
from talentloop.serving.search.retrieve import dsl

CONDITIONS_TRIED = 12


def box_reading(text: str | None) -> BoxReading | None:
    box = parse(text)
    if not (box.conditions or box.unused):
        return None
    preferred = [word.rstrip(",;") for word in box.preferred]
    return BoxReading(required=box.required, preferred=preferred, unused=list(box.unused))


async def notes(funnel: Funnel, ranked: Ranked) -> list[str]:
    if not ranked.total:
        return await _why_nobody(funnel)
    return ["Nobody meets every must. The closest come first."] if ranked.qualified == 0 else []


async def _why_nobody(funnel: Funnel) -> list[str]:
    scope = funnel.index.scope
    # Counting with and without a closed attribute would tell who has it.
    hidden = [one for one in funnel.conditions if one.attribute and not scope.opens(one.attribute)]
    tried = [one for one in funnel.conditions if one not in hidden][:CONDITIONS_TRIED]
    asked = [dsl.EVERYBODY]
    for one in tried:
        others = dsl.all_of(other.clause for other in funnel.conditions if other is not one)
        asked += [one.clause, one.needs[1] if one.needs else dsl.EVERYBODY, dsl.NOBODY if hidden else others]
    everyone, *counts = await funnel.index.counts([], asked, inf)
    if not everyone:
        return ["There is nobody to search yet."]
    found = []
    for one, passing, stating, without in zip(tried, counts[::3], counts[1::3], counts[2::3], strict=True):
        if one.needs and (lacking := everyone - stating):
            found.append(f"{_people(lacking)} {'has' if lacking == 1 else 'have'} no {one.needs[0]}.")
        if not passing:
            found.append(f"Nobody matches {one.label}.")
        if without and len(funnel.conditions) > 1:
            found.append(f"Without {one.label}, the search finds {_people(without)}.")
    return list(dict.fromkeys(found)) or [f"None of {_people(everyone)} meets all the conditions together."]


def _people(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"
