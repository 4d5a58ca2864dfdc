"""L2 and the encoder, tuned on feedback. Only the tuning itself needs PyTorch."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from talentloop.infra.settings import Settings
from talentloop.retrain.data.dataset import REJECTED, Dataset, Floats
from talentloop.retrain.encoder.examples import Example, Text
from talentloop.retrain.evaluation.evaluation import compare, compare_retrieval
from talentloop.retrain.learners.fitting import Learner, Round, TooLittleData
from talentloop.retrain.learners.ranker import changed, final_scores, fit_blend, l1_scores
from talentloop.schemas.errors import InvalidInput
from talentloop.schemas.scope import DEFAULT_TENANT
from talentloop.serving.language.profile import ParsedProfile
from talentloop.serving.profiles import index_document
from talentloop.serving.search.rank import l2_input
from talentloop.serving.search.rank.l2_input import title_asked
from talentloop.serving.text.cross_encoder import CrossEncoder
from talentloop.serving.text.encoder import Encoder, unit
from talentloop.serving.text.load import encoder_folder, reranker_folder
from talentloop.serving.text.own_encoder import OwnEncoder

MOST_SEARCHES = 20_000
EASY_NEGATIVES = 2

Profiles = Mapping[str, ParsedProfile]


def check_tunable(settings: Settings, learners: Iterable[Learner]) -> None:
    if not find_spec("torch"):
        raise ModuleNotFoundError(name="torch")
    if "encoder" in learners and settings.tenant != DEFAULT_TENANT:
        raise InvalidInput(
            "All tenants share the encoder and its index, so only the tenant `default` can tune it. "
            "Train the other learners."
        )
    for learner in learners:
        folder = _own_folder(settings, learner)
        if not folder or not (folder / ("reranker.json" if learner == "l2" else "encoder.json")).is_file():
            raise InvalidInput(
                f"The `text` settings name a hub model or an endpoint as the {learner}, and only talentloop's "
                "own can be tuned on feedback. Train the other learners, or use the shipped model."
            )


def check_served(round_: Round) -> None:
    """Text models read today's profiles, and a past applicant's would show the job that they won."""
    if not (len(round_.taught.served) and len(round_.case.data.served)):
        raise TooLittleData("Too little data to tune a text model, which learns only from logged searches.")


def examples(
    data: Dataset,
    profiles: Profiles,
    query_of: Callable[[str], Text],
    text: Callable[[Text, ParsedProfile], Text],
) -> list[Example[Text]]:
    """Hard negatives are the rejected, and those passed over above somebody chosen, who were surely seen.

    A few people from deep in the funnel keep the model from forgetting what is plainly irrelevant.
    """
    found = []
    for search, asked in enumerate(data.searches.wanted):
        rows = data.rows.take(np.arange(*data.starts[search : search + 2]))
        chosen = rows.grade >= max(min(rows.grade.max(), 2), 1)  # a bare click counts only for want of more
        if asked and chosen.any():
            skipped = (rows.grade == 0) & rows.shown & (rows.position < rows.position[chosen].max())
            negative = skipped | (rows.grade == REJECTED)
            negative[np.flatnonzero(~rows.shown)[-EASY_NEGATIVES:]] = True
            query = query_of(asked)
            sides = (
                [text(query, profiles[person]) for person in rows.candidate[side] if person in profiles]
                for side in (chosen, negative)
            )
            found.append(Example(query, *sides))
    return found


def rescored(data: Dataset, profiles: Profiles, l2: CrossEncoder) -> Dataset:
    """With this L2's scores for the people who were shown and had one."""
    scores, rows = data.rows.l2.copy(), data.rows
    for search, asked in enumerate(data.searches.wanted):
        page = [
            row
            for row in range(*data.starts[search : search + 2])
            if rows.shown[row] and not np.isnan(rows.l2[row]) and rows.candidate[row] in profiles
        ]
        query = l2_input.asked(asked)
        scores[page] = l2.score(
            query, [l2_input.person(query, profiles[rows.candidate[row]]) for row in page]
        )
    return data.with_rows(l2=scores)


def learn_l2(round_: Round, profiles: Profiles, out: Path) -> None:
    from talentloop.retrain.reranker.tune import tune

    case = round_.case
    # The blend is fitted on jobs that the tuning never saw, or it would trust L2's memory of its lessons.
    taught = round_.taught.served
    later = taught.later(0.2)
    lessons = (
        examples(taught.only(~later), profiles, l2_input.asked, l2_input.person) if not later.all() else []
    )
    tune(_base(case.settings, "l2"), lessons, out, 0)
    tuned = CrossEncoder(out)
    blending = rescored(taught.only(later), profiles, tuned)
    blend = fit_blend(blending, round_.bias, l1_scores(case.model, blending))
    model = changed(replace(case.model, l2=tuned), blend=blend)
    held, serving = case.data.served, case.champion.l2
    # The shipped network is not run in a search, so what it was served with is in the log.
    before = held if l2_input.is_shipped(serving) else rescored(held, profiles, serving)
    after = rescored(held, profiles, tuned)
    trial = compare(before, case.bias, final_scores(case.model, before), final_scores(model, after))
    round_.offer("l2", replace(case, model=model, data=before, new_data=after, retrieval=None), trial)


def likeness(data: Dataset, profiles: Profiles, encoder: Encoder) -> dict[str, Floats]:
    """The two features that compare a query with a profile, from the query's title and skills."""
    people = {person: row for row, person in enumerate(profiles.keys() & set(data.rows.candidate))}
    titles, texts = index_document.vectors(encoder, [profiles[person] for person in people])
    wanted = encoder.titles([title_asked(asked) for asked in data.searches.wanted], query=True)
    queries = unit(wanted + encoder.passages(list(data.searches.wanted), query=True))
    found = {name: np.zeros(len(data.rows.grade), np.float32) for name in ("title_match", "cosine")}
    for search in range(len(data)):
        rows = [row for row in range(*data.starts[search : search + 2]) if data.rows.candidate[row] in people]
        theirs = [people[person] for person in data.rows.candidate[rows]]
        found["title_match"][rows] = titles[theirs] @ wanted[search]
        found["cosine"][rows] = texts[theirs] @ queries[search]
    return dict(found)


def learn_encoder(round_: Round, profiles: Profiles, out: Path) -> None:
    from talentloop.retrain.encoder.tune import tune

    case = replace(round_.case, data=round_.case.data.served, new_data=round_.case.new_data.served)
    lessons = examples(round_.taught.served, profiles, title_asked, lambda _, parsed: parsed.title or "")
    base = _base(case.settings, "encoder")
    tune(base, lessons, out, 0)
    tuned = OwnEncoder(out)
    old, new = (likeness(case.data, profiles, encoder) for encoder in (case.champion.encoder, tuned))
    trial = compare_retrieval(case.data, case.bias, old["cosine"], new["cosine"])
    # The log lacks a query's description, so the features as served are moved by what the tuning changed.
    features = case.new_data.rows.features.copy()
    for name in new:
        features[:, case.data.names.index(name)] += new[name] - old[name]
    offered = replace(
        case,
        model=replace(case.model, encoder=tuned),
        new_data=case.new_data.with_rows(features=features),
        retrieval=None if {"l1", "l2"} & set(round_.kept) else trial,
    )
    round_.offer("encoder", offered, trial)


TEXT: dict[Learner, Callable[[Round, Profiles, Path], None]] = {"l2": learn_l2, "encoder": learn_encoder}


def _own_folder(settings: Settings, learner: Learner) -> Path | None:
    return reranker_folder(settings) if learner == "l2" else encoder_folder(settings)


def _base(settings: Settings, learner: Learner) -> Path:
    """Always the deployment's own model: tuning a tuned one would teach it the same feedback twice."""
    folder = _own_folder(settings, learner)
    assert folder
    return folder
