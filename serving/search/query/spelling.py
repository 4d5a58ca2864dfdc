"""Corrects plain words that the pool does not hold. A word is checked once, and a listed word never."""

from collections.abc import Mapping

from cachetools import TTLCache
from opensearchpy import AsyncOpenSearch
from opensearchpy.exceptions import NotFoundError

from talentloop.infra.opensearch.client import Json
from talentloop.serving.language.box import parse
from talentloop.serving.language.description import generic_terms
from talentloop.serving.language.folding import WORD
from talentloop.serving.language.skills import known, skill_terms
from talentloop.serving.language.titles import is_role, seniority
from talentloop.serving.language.words import terms

SHORTEST_WORD = 4
LONG_WORD = 8
"""From this length a word may be two edits off, and may be corrected to any word in the pool."""
MOST_WORDS = 10
RARE_SHARE = 0.0001
COMMON_PROFILES = 500
"""A large pool holds every misspelling, so a rare word also gives way to a neighbour that this many people use."""
REMEMBERED_WORDS = 20_000
REMEMBERED_SECONDS = 60


class Speller:
    def __init__(self, client: AsyncOpenSearch) -> None:
        self._client = client
        self._meant: TTLCache[str, str] = TTLCache(REMEMBERED_WORDS, REMEMBERED_SECONDS)

    async def corrections(self, text: str | None, index: str) -> dict[str, str]:
        """Each misspelt term with the likeliest one meant. What is required or banned is taken as typed."""
        typed = terms(" ".join(term.text for term in parse(text).wanted if term.plain))
        words = [word for word in dict.fromkeys(typed) if _is_doubtful(word)][:MOST_WORDS]
        meant = {word: self._meant.get(word) for word in words}
        if unchecked := [word for word in words if meant[word] is None]:
            found = await self._suggested(unchecked, index)
            self._meant.update(found)
            meant.update(found)
        return {word: other for word, other in meant.items() if other and other != word}

    async def _suggested(self, words: list[str], index: str) -> dict[str, str]:
        rare = {"suggest_mode": "popular", "max_term_freq": RARE_SHARE, "min_doc_freq": COMMON_PROFILES}
        suggest = {
            f"{kind}{at}": {
                "text": word,
                "term": {"field": "text", "max_edits": 1 + (len(word) >= LONG_WORD), **how},
            }
            for at, word in enumerate(words)
            for kind, how in (("absent", {"suggest_mode": "missing"}), ("rare", rare))
        }
        try:
            answer = await self._client.search(index=index, body={"suggest": suggest})
        except NotFoundError:
            return {}  # Retrieval says that the index is missing.
        found = answer.get("suggest", {})
        return {
            word: _likeliest([entry for kind in ("absent", "rare") for entry in found.get(f"{kind}{at}", [])])
            or word
            for at, word in enumerate(words)
        }


def respelt(text: str, corrections: Mapping[str, str]) -> str:
    """The text with the corrections that give a role or a skill. Any other may be a real word's neighbour."""
    sure = {word: meant for word, meant in corrections.items() if _is_whole(meant)}
    return WORD.sub(lambda found: sure.get(" ".join(terms(found[0])), found[0]), text) if sure else text


def _is_doubtful(word: str) -> bool:
    readable = len(word) >= SHORTEST_WORD and word.isascii() and word.isalpha()
    return readable and not _is_listed(word) and word not in generic_terms()


def _is_listed(word: str) -> bool:
    return word in skill_terms() or _is_whole(word)


def _is_whole(word: str) -> bool:
    """Whether the word by itself is a role, a level or a skill."""
    return is_role(word) or known(word) is not None or seniority(word) is not None


def _likeliest(entries: list[Json]) -> str | None:
    # A short word lies one letter from many that have nothing to do with it.
    options = [
        option
        for entry in entries
        for option in entry["options"]
        if len(option["text"]) >= LONG_WORD or _is_whole(option["text"])
    ]
    best = max(
        options,
        key=lambda one: (is_role(one["text"]), _is_listed(one["text"]), one["score"], one["freq"]),
        default=None,
    )
    return str(best["text"]) if best else None
