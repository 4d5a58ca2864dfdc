"""From the taxonomies to a folder that `OwnEncoder` serves."""

import logging
import random
from pathlib import Path

import torch

from talentloop.retrain.encoder import lessons, sources
from talentloop.retrain.encoder.fit import fit
from talentloop.retrain.encoder.student import Student
from talentloop.retrain.encoder.targets import Mix, Targets
from talentloop.retrain.encoder.teachers import ENGLISH, Teacher
from talentloop.retrain.encoder.variants import PassageWriter

log = logging.getLogger(__name__)

PIECES = 180_000
"""At 257 bytes each, as many as keep the table's file under 50 MB."""


def train(taxonomies: Path, out: Path, cache: Path, steps: int, seed: int) -> None:
    """Train from scratch. `out` holds a usable model from a quarter of the way on."""
    rng = random.Random(seed)
    torch.manual_seed(seed)
    occupations, chinese = sources.occupations(taxonomies), sources.chinese_occupations(taxonomies)
    log.info("Embedding the sources with %s; its vectors are kept in %s", ENGLISH, cache)
    teacher = Teacher(ENGLISH, cache)
    vocabulary = teacher.vocabulary()
    targets, write = Targets(occupations, teacher, Mix()), PassageWriter(vocabulary)
    titles = [
        *lessons.title_lessons(occupations, targets),
        lessons.term_lesson(occupations, targets, vocabulary),
    ]
    passages = lessons.passage_lessons(taxonomies, occupations, targets, write)

    # Choosing pieces needs only the lessons' texts, so any student will do.
    everything = [*titles, *passages, *lessons.chinese_lessons(chinese, Student([]), write)]
    student = Student(lessons.commonest_pieces(everything, PIECES, min(steps, 1500), rng))
    fit(student, titles, passages, steps // 4, rng, cooling=0.2)
    student.save(out)

    chinese_titles, chinese_passages = lessons.chinese_lessons(chinese, student, write)
    fit(
        student,
        [*titles, chinese_titles],
        [*passages, chinese_passages],
        steps - steps // 4,
        rng,
        cooling=0.8,
    )
    student.save(out)
