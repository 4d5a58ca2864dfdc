"""Fine-tune our encoder on feedback."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch

from talentloop.retrain.encoder.examples import Example, contests
from talentloop.retrain.encoder.sources import glossary
from talentloop.retrain.encoder.student import Student
from talentloop.serving.text.own_encoder import OwnEncoder
from talentloop.serving.text.words import title_key

EPOCHS = 3
MAX_STEPS = 1000
RATE = 0.02
SHARPNESS = 10.0
LOYALTY = 2.0
REHEARSED = 64


def tune(base: Path, examples: Sequence[Example[str]], out: Path, seed: int) -> None:
    """Move queries toward the titles that were chosen for them, and write the result to `out`.

    Only word pieces move. Each step also holds its own texts and some glossary titles near where the base
    put them, so that jobs and languages without feedback keep their places.
    """
    teacher, student = OwnEncoder(base), Student.load(base)
    student.network.requires_grad_(False)
    rng = random.Random(seed)
    known = [
        title for family in glossary() for row in family.rows for names in row.values() for title in names
    ]
    readable = [
        Example(title_key(query), _keys(positives), _keys(negatives))
        for query, positives, negatives in examples
        if title_key(query)
    ]
    for batch in contests(readable, EPOCHS, MAX_STEPS, seed):
        contested = [text for query, rivals in batch for text in (query, *rivals)]
        texts = list(dict.fromkeys([*contested, *_keys(rng.sample(known, REHEARSED))]))
        vectors, _ = student.encode([text.split() for text in texts])
        groups = vectors[[texts.index(text) for text in contested]].split(
            [1 + len(rivals) for _, rivals in batch]
        )
        losses = [-(SHARPNESS * group[1:] @ group[0]).log_softmax(0)[0] for group in groups]
        drift = 1 - (vectors * torch.from_numpy(teacher.titles(texts))).sum(1)
        (torch.stack(losses).sum() + LOYALTY * drift.sum()).backward()
        student.update_table(RATE, floor=1e-3)
    student.save(out)


def _keys(texts: Sequence[str]) -> list[str]:
    return [key for key in map(title_key, texts) if key]
