"""What an engineer reads in MLflow before promoting. It holds no candidate's id, and no text of a profile or query."""

import json
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from talentloop.retrain.data.dataset import REJECTED, Dataset, Floats
from talentloop.retrain.data.labels import GRADES
from talentloop.retrain.learners.fitting import Round
from talentloop.retrain.learners.ranker import L1
from talentloop.schemas.gate import Check

_SAMPLE_ROWS = 2000


def description(round_: Round) -> dict[str, dict[str, Any]]:
    """The size, period and labels of the data learned from, and of the data held out."""
    return {"training": _described(round_.taught), "held_out": _described(round_.case.data)}


def _described(data: Dataset) -> dict[str, Any]:
    grades = Counter(data.rows.grade[data.rows.grade != 0].tolist())
    first, last = (datetime.fromtimestamp(at, UTC) for at in (data.searches.at.min(), data.searches.at.max()))
    judged, past = data.rows.shown & ~data.rows.stand_in, data.searches.past[data.rows.search]
    return {
        "searches": len(data),
        "jobs": data.jobs,
        "past_jobs": int(data.searches.past.sum()),
        "applications": int((judged & past).sum()),
        "stand_ins": int(data.rows.stand_in.sum()),
        "shown_rows": int((judged & ~past).sum()),
        "unseen_rows": int((~data.rows.shown).sum()),
        "first": first.isoformat(timespec="seconds"),
        "last": last.isoformat(timespec="seconds"),
        "served_by": dict(Counter(data.searches.model[~data.searches.past])),
        "labels": {name: grades[grade] for name, grade in [*GRADES.items(), ("reject", REJECTED)]},
    }


def metrics(round_: Round) -> dict[str, float]:
    found = {"position_exponent": round_.bias.exponent, "position_exponent_error": round_.bias.error}
    for name, each in [("final", round_.case.comparison), *round_.trials.items()]:
        found |= {f"{name}_agreement": each.new, f"{name}_agreement_champion": each.old}
        if each.ndcg:
            found |= {f"{name}_ndcg10": each.ndcg[1], f"{name}_ndcg10_champion": each.ndcg[0]}
        if each.interval:
            found |= {
                f"{name}_agreement_gain_low": each.interval[0],
                f"{name}_agreement_gain_high": each.interval[1],
            }
    if judged := round_.case.judged:
        found |= {"judged_ndcg10": judged.new, "judged_ndcg10_champion": judged.old}
    return found


def drift(before: Floats, after: Floats) -> float:
    """The population stability index over deciles, with unknown as a bin. Past 0.25 is large."""
    known = before[~np.isnan(before)]
    edges = np.append(np.unique(np.quantile(known, np.linspace(0.1, 0.9, 9))) if len(known) else [], np.inf)
    old, new = (
        np.bincount(np.searchsorted(edges, column), minlength=len(edges) + 1) / len(column) + 1e-4
        for column in (before, after)
    )
    return float(((new - old) * np.log(new / old)).sum())


def write_report(folder: Path, round_: Round, checks: list[Check], verdict: str) -> str:
    """Writes the plots and tables, and returns the model card."""
    case = round_.case
    step = 1 + len(case.data.rows.grade) // _SAMPLE_ROWS
    sample = {name: column[::step] for name, column in case.new_data.columns.items()}
    parts = case.model.contributions(sample)
    names = sorted(case.model.manifest.features, key=lambda name: -parts[name].std())
    before, after = round_.taught.columns, case.data.columns
    thin = 1 + len(round_.taught.rows.grade) // 200_000
    tables: dict[str, Any] = {
        "importance": {name: round(float(parts[name].std()), 4) for name in names},
        "drift": {name: round(drift(before[name][::thin], after[name][::thin]), 4) for name in names},
        "data": description(round_),
        "left_out": list(round_.left_out),
        "gate": [check.model_dump() for check in checks],
        "slices": [each.row() for each in case.slices],
    }
    if isinstance(case.trainer, L1):
        points = list(enumerate(case.trainer.losses))
        tables["curves"] = [{"title": "LambdaMART", "x": "trees", "y": "held-out loss", "points": points}]
    for name, table in tables.items():
        (folder / f"{name}.json").write_text(json.dumps(table, indent=2))
    _overview(round_, tables).savefig(folder / "overview.png", dpi=80)
    _effects(names[:8], sample, parts).savefig(folder / "effects.png", dpi=80)
    card = _card(round_, checks, verdict, tables)
    (folder / "model_card.md").write_text(card, encoding="utf-8")
    return card


def _overview(round_: Round, tables: dict[str, Any]) -> Figure:
    figure = Figure((14, 5))
    figure.subplots_adjust(0.11, 0.1, 0.98, 0.92, wspace=0.45)
    importance, moved, position = figure.subplots(1, 3)
    for axes, name, title in ((importance, "importance", "Importance"), (moved, "drift", "Drift (PSI)")):
        axes.barh(list(tables[name])[:30][::-1], list(tables[name].values())[:30][::-1])
        axes.set_title(title)
    rows = round_.taught.served.rows
    places = rows.position[rows.shown]
    rate = (np.bincount(places, rows.grade[rows.shown] != 0) / np.maximum(np.bincount(places), 1))[:40]
    steps = np.arange(len(rate))
    position.plot(steps + 1, rate / rate[:1].max(initial=1e-3), "o", label="acted on")
    position.plot(steps + 1, round_.bias.attention(steps), label="estimated attention")
    position.set(title="Position bias", xlabel="place on the page", ylim=0)
    position.legend()
    return figure


def _effects(names: list[str], sample: dict[str, Any], parts: dict[str, Any]) -> Figure:
    figure = Figure((14, 6))
    figure.subplots_adjust(0.05, 0.09, 0.98, 0.92, hspace=0.3)
    figure.suptitle("What the most important features add to L1's score")
    for axes, name in zip(figure.subplots(2, 4).flat, names, strict=False):
        axes.plot(sample[name], parts[name], ".", markersize=2)
        axes.set_xlabel(name)
    return figure


def _card(round_: Round, checks: list[Check], verdict: str, tables: dict[str, Any]) -> str:
    lines = [
        "# Candidate ranker",
        "",
        verdict,
        "",
        "It orders people for a recruiter to look at, and decides about nobody. It imitates past recruiters, "
        "and can repeat their prejudice through features that stand in for protected attributes.",
        "",
        "## The gate",
        "",
        "| Check | Result | Found |\n|---|---|---|",
        *(f"| {check.name} | {check.result.replace('_', ' ')} | {check.detail} |" for check in checks),
        "",
        "Agreement is the share of recruiters' preferences within a page that an order gets right. "
        "It and nDCG@10 reorder the pages of held-out jobs, with actions corrected for position "
        f"(attention falls as place to the power of -{round_.bias.exponent:.2f}). "
        "They cannot credit a model for people whom nobody was shown: interleaving can.",
        "",
        "## Learners",
        "",
        "| Learner | In this version | Agreement against the champion's |\n|---|---|---|",
        *(f"| {n} | {'yes' if n in round_.kept else 'no'} | {trial} |" for n, trial in round_.trials.items()),
        "",
        "## Slices",
        "",
        "| By | Slice | Agreement against the champion's |\n|---|---|---|",
        *(
            f"| {each.by} | {each.name.replace('|', ' ')} | {each.comparison} |"
            for each in round_.case.slices
        ),
        "",
        "## Data",
        "",
        "| Part | Searches | Jobs | From | To | Labels |\n|---|---|---|---|---|---|",
        *(
            f"| {part} | {d['searches']:,} | {d['jobs']:,} | {d['first']} | {d['last']} | "
            f"{', '.join(f'{count:,} {name}' for name, count in d['labels'].items() if count)} |"
            for part, d in tables["data"].items()
        ),
        "",
        *(f"- Left out: {note}." for note in round_.left_out),
        "",
        "## Features",
        "",
        "Importance is the standard deviation of what a feature adds to L1's score. "
        "Drift is the population stability index from training to held-out searches.",
        "",
        "| Feature | Importance | Drift |\n|---|---|---|",
        *(
            f"| {name} | {value:.3f} | {tables['drift'][name]:.3f} |"
            for name, value in tables["importance"].items()
        ),
    ]
    return "\n".join(lines) + "\n"
