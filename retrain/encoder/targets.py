"""Where each title should land: near what its occupation does, as the English teacher reads that."""

from collections import defaultdict
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize

from talentloop.retrain.encoder.network import DIM
from talentloop.retrain.encoder.sources import Occupation
from talentloop.retrain.encoder.teachers import Teacher


@dataclass(frozen=True)
class Mix:
    """The weights of a target's parts, beside an occupation's description at 1."""

    titles: float = 1.0
    skills: float = 0.5
    group: float = 0.3
    neighbours: float = 0.8
    own_words: float = 0.5
    likely: float = 0.5
    sharpness: float = 20.0
    glossary: float = 3.0
    whitening: float = 0.2


class Targets:
    """Unit vectors for occupations and English titles, and a way to place any other English text among them."""

    def __init__(self, occupations: list[Occupation], teacher: Teacher, mix: Mix) -> None:
        self._teacher, self._mix = teacher, mix
        owners = defaultdict(list)
        for index, occupation in enumerate(occupations):
            for row in occupation.rows:
                owners[row["en"][0]].append(index)
        self.rows = {title: row for row, title in enumerate(owners)}
        links = torch.tensor([(self.rows[title], index) for title in owners for index in owners[title]]).T
        self._trust = torch.tensor([mix.glossary if o.source == "glossary" else 1.0 for o in occupations])

        raw = teacher(list(owners))
        self._centre = raw.mean(0)
        words = normalize(raw - self._centre)
        described = teacher([o.descriptions["en"] for o in occupations])
        described = _centred_by_source(described, [o.source for o in occupations])
        named = normalize(torch.zeros_like(described).index_add(0, links[1], words[links[0]]))
        ours = [index for index, o in enumerate(occupations) if o.source == "glossary"]
        skilled = teacher([", ".join(occupations[index].skills) for index in ours])
        described[ours] = normalize(described[ours] + mix.skills * normalize(skilled - skilled.mean(0)))
        self._plain = normalize(described + mix.titles * named)

        groups = _group_means(self._plain, [o.source + o.group for o in occupations])
        near = self._nearby(self._plain, self._plain, sharpness=10, skip=1)
        smooth = normalize(self._plain + mix.group * groups + mix.neighbours * near)
        typical = normalize(smooth + mix.own_words * named) * self._trust[:, None].sqrt()
        strengths, axes = torch.linalg.eigh(typical.T @ typical)
        self._axes = axes[:, -DIM:] * strengths[-DIM:] ** -mix.whitening
        self._axes /= (smooth @ self._axes).norm(dim=1).mean()
        self._smooth = smooth @ self._axes
        self.occupations = normalize(typical @ self._axes)

        listed = self._smooth[links[1]] * self._trust[links[1], None]
        listed = normalize(torch.zeros(len(owners), DIM).index_add(0, links[0], listed))
        self.titles = normalize(listed + self._placed(words))

    def place(self, texts: list[str]) -> Tensor:
        """Targets for English texts that belong to no known occupation."""
        vectors = self._teacher(texts)
        return normalize(self._placed(normalize(vectors - (self._centre + vectors.mean(0)) / 2)))

    def _placed(self, words: Tensor) -> Tensor:
        likely = self._nearby(words, self._smooth, self._mix.sharpness)
        return self._mix.own_words * words @ self._axes + self._mix.likely * likely

    def _nearby(self, vectors: Tensor, values: Tensor, sharpness: float, skip: int = 0) -> Tensor:
        """For each vector, the mean of `values` over the occupations most like it."""
        means = []
        for chunk in vectors.split(4096):
            scores, nearest = (chunk.bfloat16() @ self._plain.T.bfloat16()).float().topk(16)
            weights = (sharpness * scores + self._trust[nearest].log())[:, skip:].softmax(1)
            means.append(
                torch.nn.functional.embedding_bag(
                    nearest[:, skip:], values, mode="sum", per_sample_weights=weights
                )
            )
        return torch.cat(means)


def _centred_by_source(vectors: Tensor, sources: list[str]) -> Tensor:
    # Each source has its own way of writing, which says nothing about the job.
    return normalize(vectors - _group_means(vectors, sources))


def _group_means(vectors: Tensor, groups: list[str]) -> Tensor:
    places: dict[str, int] = {}
    index = torch.tensor([places.setdefault(group, len(places)) for group in groups])
    sums = torch.zeros(len(places), vectors.shape[1]).index_add(0, index, vectors)
    return (sums / index.bincount()[:, None])[index]
