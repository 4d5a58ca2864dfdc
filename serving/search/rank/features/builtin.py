"""The features that compare a query with a card."""

from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from talentloop.schemas.search import Seniority
from talentloop.serving.language import places
from talentloop.serving.profiles.cards import Column
from talentloop.serving.profiles.holdings import key
from talentloop.serving.search.query.intent import Intent
from talentloop.serving.search.rank.features.declaration import Pool, feature
from talentloop.serving.text.encoder import known, title_scores


@feature(monotone=+1, prior=2.0)
def bm25(intent: Intent, pool: Pool) -> Column:
    """BM25 as a share of the query's best."""
    return pool.retrieval["bm25"]


@feature(monotone=+1, prior=6.0)
def topic_bm25(intent: Intent, pool: Pool) -> Column:
    """BM25 again, where a search names no role. For a tool or an industry, having the word says more than a title."""
    return pool.unknown() if intent.preferences.title else bm25(intent, pool)


@feature(monotone=-1)
def bm25_rank(intent: Intent, pool: Pool) -> Column:
    return pool.retrieval["bm25_rank"]


@feature(monotone=+1, prior=3.0)
def cosine(intent: Intent, pool: Pool) -> Column:
    """Between the query's vector and the profile's."""
    return pool.retrieval["cosine"]


@feature(monotone=-1)
def vector_rank(intent: Intent, pool: Pool) -> Column:
    return pool.retrieval["vector_rank"]


@feature(monotone=+1, prior=1.0)
def title_match(intent: Intent, pool: Pool) -> NDArray[Any]:
    """The score of `talentloop titles match`, between the wanted title and the current one."""
    return known(title_scores(intent.title_vector, pool.cards.title_vectors))


@feature(monotone=+1)
def meaning_over_words(intent: Intent, pool: Pool) -> NDArray[Any]:
    """What BM25 withholds from someone whose title means the same in other words, or in another language.

    It lets a model make that up to them. As it can only help, no model can use it to mark a language down.
    """
    same_job = np.clip((title_match(intent, pool) - 0.5) / 0.3, 0, 1)
    return np.asarray(same_job * (1 - np.nan_to_num(bm25(intent, pool))))


@feature(monotone=+1, prior=1.0)
def description_match(intent: Intent, pool: Pool) -> Column:
    """Between an LLM's descriptions of the wanted title and the current one. Unknown without an LLM."""
    return pool.retrieval["description_match"]


@feature(personal=True)
def seniority(intent: Intent, pool: Pool) -> Column:
    """The level of the current title, from intern at 0."""
    return pool.cards.fact("seniority")


@feature()
def seniority_gap(intent: Intent, pool: Pool) -> NDArray[Any]:
    """Levels above the wanted one."""
    wanted = intent.preferences.seniority
    return seniority(intent, pool) - get_args(Seniority).index(wanted) if wanted else pool.unknown()


@feature(monotone=+1, prior=0.3, missing=0.5)
def seniority_match(intent: Intent, pool: Pool) -> NDArray[Any]:
    """1 at the wanted level, halved by each level away."""
    return np.asarray(0.5 ** np.abs(seniority_gap(intent, pool)))


@feature(personal=True)
def years(intent: Intent, pool: Pool) -> NDArray[Any]:
    """Years of experience. Unconstrained, since recruiters often like a middle value best."""
    return pool.cards.years(pool.day)


@feature()
def years_gap(intent: Intent, pool: Pool) -> NDArray[Any]:
    """Years beyond those that the job asks for."""
    wanted = intent.preferences.years
    return pool.unknown() if wanted is None else years(intent, pool) - wanted


@feature()
def years_wanted(intent: Intent, pool: Pool) -> NDArray[Any]:
    """The same for everyone in a search: it lets trees treat junior and senior jobs apart."""
    return np.full(len(pool.cards), intent.preferences.years, np.float32)


@feature(monotone=+1, prior=0.4, missing=0.7)
def years_fit(intent: Intent, pool: Pool) -> NDArray[Any]:
    """The share that the person has of the years asked for, up to 1."""
    wanted = intent.preferences.years
    return np.minimum(years(intent, pool) / wanted, 1) if wanted else pool.unknown()


@feature(monotone=+1, prior=0.15, missing=0.3)
def recency(intent: Intent, pool: Pool) -> NDArray[Any]:
    """1 for someone active today, a half after six months, a third after a year."""
    idle_days = np.maximum(np.floor(pool.day) - np.floor(pool.cards.fact("active_day")), 0)
    return np.asarray(1 / (1 + idle_days / 182))


@feature(monotone=+1, prior=0.6)
def skill_coverage(intent: Intent, pool: Pool) -> NDArray[Any]:
    """The share of the wanted skills that the person has."""
    wanted = intent.preferences.skills
    return np.mean([pool.cards.have(skill) for skill in wanted], axis=0) if wanted else pool.unknown()


@feature(personal=True)
def skill_count(intent: Intent, pool: Pool) -> Column:
    return pool.cards.fact("skill_count")


@feature(personal=True)
def job_count(intent: Intent, pool: Pool) -> Column:
    return pool.cards.fact("jobs")


@feature(personal=True)
def tenure(intent: Intent, pool: Pool) -> NDArray[Any]:
    """Years for each job held."""
    return years(intent, pool) / job_count(intent, pool)


@feature(personal=True)
def text_length(intent: Intent, pool: Pool) -> NDArray[Any]:
    """The logarithm of the profile's length, in steps too coarse to tell one name from another."""
    return np.round(np.log2(1 + pool.cards.fact("characters")))


@feature(personal=True)
def remote(intent: Intent, pool: Pool) -> Column:
    """1 for someone open to remote work."""
    return pool.cards.fact("remote")


@feature(monotone=-1, prior=-0.03, missing=4)
def distance(intent: Intent, pool: Pool) -> NDArray[Any]:
    """The logarithm of the kilometres from the place in the filters, or else the job's."""
    return np.log1p(pool.cards.km_from(intent.point)).round(2) if intent.point else pool.unknown()


@feature(monotone=+1)
def same_region(intent: Intent, pool: Pool) -> NDArray[Any]:
    """1 for someone in the job's state or province. It also tells of people whose town cannot be placed."""
    at = intent.job and intent.job.location
    if not at or not (region := places.implied(at.city, at.region, at.country).region):
        return pool.unknown()
    return np.where(pool.cards.marks(key("place")) < 0, np.nan, pool.cards.marks(key("place", region)) >= 0)


@feature(monotone=+1, prior=1.5)
def shortlist_likeness(intent: Intent, pool: Pool) -> NDArray[Any]:
    """The mean cosine to the people shortlisted for this job so far."""
    if not intent.liked_ids:
        return pool.unknown()
    # Nobody is compared with themselves: a model would learn to rank by the answer.
    others = np.array(pool.cards.ids)[:, None] != np.array(intent.liked_ids)
    compared = others.sum(axis=1)
    likeness = (pool.cards.profile_vectors @ intent.liked.T * others).sum(axis=1) / np.maximum(compared, 1)
    return np.asarray(np.where(compared > 0, likeness, likeness.max(initial=0)))


@feature(monotone=+1, prior=0.3, missing=0.3, outcome=True)
def response_rate(intent: Intent, pool: Pool) -> NDArray[Any]:
    """Replies for each contact about similar jobs, smoothed as if three more contacts had a 30% rate."""
    if pool.past is None:
        return pool.unknown()
    contacts, replies = pool.past.contacts, pool.past.replies
    return np.where(contacts > 0, (replies + 0.9) / (contacts + 3), np.nan)


@feature(monotone=+1, outcome=True)
def hire_likeness(intent: Intent, pool: Pool) -> NDArray[Any]:
    """The cosine to people hired for similar jobs, weighted by that similarity and shrunk by one hire."""
    if pool.past is None or not len(pool.past.hired):
        return pool.unknown()
    weights = pool.past.hired_weights
    return np.asarray(pool.cards.profile_vectors @ (weights @ pool.past.hired) / (weights.sum() + 1))
