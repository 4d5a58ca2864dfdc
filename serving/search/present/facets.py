"""Counts over the people ranked, by the values that a filter could ask for."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

import numpy as np

from talentloop.infra.opensearch.search_index import FACET_VALUES, SearchIndex
from talentloop.schemas.response import FacetValue
from talentloop.schemas.search import Facet, Seniority
from talentloop.serving.profiles.cards import Cards
from talentloop.serving.search.rank.ranking import Ranking

_IN_THE_INDEX = ("skills", "city", "country", "languages")
_YEARS = {"0-2": 0, "2-5": 2, "5-10": 5, "10-20": 10, "20+": 20}


async def facets(
    names: Sequence[Facet], index: SearchIndex, cards: Cards, ranking: Ranking
) -> dict[str, list[FacetValue]]:
    fields: dict[str, str] = {name: name for name in names if name in _IN_THE_INDEX}
    counts = await index.commonest(fields, ranking.refs.tolist()) if fields else {}
    if "title" in names:
        titles = Counter(cards.words(row).title.casefold() for row in range(len(cards)))
        del titles[""]
        counts["title"] = dict(titles.most_common(FACET_VALUES))
    if "seniority" in names:
        levels = ranking.features["seniority"]
        counts["seniority"] = {name: int((levels == n).sum()) for n, name in enumerate(get_args(Seniority))}
    if "years" in names:
        years = ranking.features["years"]
        bands, _ = np.histogram(years[~np.isnan(years)], [*_YEARS.values(), np.inf])
        counts["years"] = dict(zip(_YEARS, bands.tolist(), strict=True))
    return {
        name: [FacetValue(value=value, count=count) for value, count in counts[name].items() if count]
        for name in names
    }
