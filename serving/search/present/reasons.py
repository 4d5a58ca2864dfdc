"""A person's verdicts as a recruiter reads them: ticks with their proof, and a sentence that sums them up."""

from collections.abc import Sequence
from math import isnan

from talentloop.schemas.requirements import Requirement
from talentloop.schemas.result import Criterion, Evidence, Headline, Verdict
from talentloop.serving.language.titles import without_grade
from talentloop.serving.search.present.evidence.proof import signs
from talentloop.serving.search.present.evidence.quotes import Texts, whole
from talentloop.serving.search.rank.judge import NEARLY

NAMED = 4
"""Of each sort of thing in a reason, at most."""
_NOTES = {"pending": "pending", "expired": "expired", "negated": "denied", "other": "only mentioned"}
_NEARLY = {"role": "has a related role", "degree": "another subject", "skill": "fewer years"}


def criterion(at: int, one: Requirement, credit: float, texts: Texts, headline: Headline) -> Criterion:
    verdict: Verdict = "unknown" if isnan(credit) else "met" if credit == 1 else "missed"
    has = verdict == ("missed" if one.need == "exclude" else "met")
    proof, note = _shown(one, has, credit, texts, headline)
    if one.need == "exclude" and not has:
        proof, note = None, "no sign of it"
    return Criterion(
        kind="title" if one.kind == "role" else one.kind,
        wanted=f"{one.min_years:g}" if one.kind == "years" and one.max_years is None else one.label,
        # Seniority has a criterion of its own, which a tick for "senior accountant" would contradict.
        label=without_grade(one.label) if one.kind == "role" and one.need != "exclude" else one.label,
        met=None if verdict == "unknown" else verdict == "met",
        need=one.need,
        verdict=verdict,
        requirement=at,
        proof=proof,
        note=note,
    )


def reason(criteria: Sequence[Criterion], *, explored: bool) -> str:
    musts = [one for one in criteria if one.need != "nice"]
    met, missed, unknown = ([one for one in musts if one.verdict == v] for v in ("met", "missed", "unknown"))
    extras = [one for one in criteria if one.need == "nice" and one.met and one.kind != "seniority"]
    if not musts:
        parts = ["Ranked by likeness to the search"]
    elif len(met) == len(musts):
        parts = [f"Meets {'every must' if len(musts) > 1 else 'the must'}: {_listed(met)}"]
    else:
        parts = [f"Meets {len(met)} of {len(musts)} musts" if len(musts) > 1 else "Does not show the must"]
        lacked = [one for one in missed if one.need == "must"]
        excluded = [one.label for one in missed if one.need == "exclude"]
        parts += [f"lacks {_listed(lacked)}"] if lacked else []
        parts += [f"shows {' and '.join(excluded)}, which the search excludes"] if excluded else []
        parts += [f"the profile does not tell about {_listed(unknown)}"] if unknown else []
    parts += [f"{'also ' * bool(musts)}matches {_listed(extras)}"] if extras else []
    parts += ["this place among near-equals was drawn by chance"] if explored else []
    return "; ".join(parts) + "."


def _listed(criteria: Sequence[Criterion]) -> str:
    names = [
        f"no {one.label}"
        if one.need == "exclude"
        else f"{one.label} ({one.note})"
        if one.proof and one.note
        else one.label
        for one in criteria
    ]
    names = [*names[: NAMED - 1], f"{len(names) - NAMED + 1} more"] if len(names) > NAMED else names
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _shown(
    one: Requirement, has: bool, credit: float, texts: Texts, headline: Headline
) -> tuple[Evidence | None, str | None]:
    """The words behind a verdict, and for one that is no tick, why."""
    if one.kind == "years":
        years = headline.years_experience
        if years is None:
            return None, "no dated jobs"
        return whole("years_experience", f"{years:g} years"), None if has else f"has {years:g}"
    partly = NEARLY <= credit < 1 or (isnan(credit) and one.min_years is not None)
    # Why a skill is lacking is looked up only for a must, since a page has hundreds of the others.
    skipped = not (has or partly) and (one.need == "exclude" or (one.need, one.kind) == ("nice", "skill"))
    found = () if skipped else signs(one, texts, surely=has or 0 < credit < 1)
    words = None
    for sign in found:
        if has and sign.status == "held":
            earlier = one.kind == "role" and sign.words.text.casefold() != (headline.title or "").casefold()
            return sign.words, "an earlier job" if earlier else None
        if not has and sign.status != "held":
            return sign.words, _NOTES[sign.status]
        if not has and (partly or one.kind in ("degree", "place", "clearance")):
            return sign.words, "not dated" if isnan(credit) else _NEARLY.get(one.kind) if partly else None
        words = words or sign.words
    if one.kind == "role" and headline.title:
        note = None if has else _NEARLY["role"] if partly else "has another role"
        return whole("title", headline.title), note
    return (words, None) if has else (None, "not shown")
