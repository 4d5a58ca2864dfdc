"""Endless, seeded batches of texts with the vectors that the student should give them."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import normalize

from talentloop.retrain.encoder import sources
from talentloop.retrain.encoder.sources import LANGUAGES, Occupation
from talentloop.retrain.encoder.student import Student
from talentloop.retrain.encoder.targets import Targets
from talentloop.retrain.encoder.variants import Lexicon, PassageWriter, varied
from talentloop.serving.text.words import pieces, title_words

Item = tuple[str, str, int, float]
"""A text, its language, the row of its target, and how often to draw it."""
Writer = Callable[[str, str, random.Random], list[str]]


@dataclass
class Lesson:
    """One kind of example, and how many of it a batch holds."""

    items: list[Item]
    targets: Tensor
    write: Writer
    count: int

    def __post_init__(self) -> None:
        self._cumulative = list(accumulate(weight for *_, weight in self.items))

    def draw(self, rng: random.Random) -> tuple[list[list[str]], Tensor]:
        items = rng.choices(self.items, cum_weights=self._cumulative, k=self.count)
        texts = [self.write(text, language, rng) or ["0"] for text, language, _, _ in items]
        return texts, self.targets[[row for _, _, row, _ in items]]


def title_lessons(occupations: list[Occupation], targets: Targets) -> list[Lesson]:
    """Titles as the sources give them, and as the lexicon translates the English ones."""
    lexicon = Lexicon()
    found: dict[str, list[Item]] = {name: [] for name in ("glossary", "english", "esco", "translated")}
    parsed = {title: lexicon.parse(title) for title in targets.rows}
    for index, occupation in enumerate(occupations):
        # A few occupations list thousands of antique titles.
        weight = min(1, (20 / len(occupation.rows)) ** 0.7)
        ours = occupation.source == "glossary"
        for names in occupation.rows:
            english = names["en"][0]
            row = targets.rows[english]
            for language, titles in names.items():
                lesson = "glossary" if ours else "english" if language == "en" else "esco"
                found[lesson] += [(title, language, row, weight / len(titles)) for title in titles]
            if parsed[english]:
                found["translated"] += [(english, to, row, weight * (1 + 2 * ours)) for to in LANGUAGES[1:]]
        for language, titles in occupation.unaligned.items():
            found["esco"] += [(title, language, len(targets.rows) + index, 0.5) for title in titles]

    def translated(title: str, language: str, rng: random.Random) -> list[str]:
        return write_title(lexicon.translate(parsed[title], language, rng), language, rng)

    vectors = torch.cat([targets.titles, targets.occupations])
    return [
        Lesson(found["glossary"], vectors, write_title, 96),
        Lesson(found["english"], vectors, write_title, 144),
        Lesson(found["esco"], vectors, write_title, 72),
        Lesson(found["translated"], vectors, translated, 168),
    ]


def term_lesson(occupations: list[Occupation], targets: Targets, vocabulary: list[str]) -> Lesson:
    """What people type that is no title: skills, tools, industries and everyday words."""
    lexicon = Lexicon().entries
    listed = [(skill.lower(), index) for index, o in enumerate(occupations) for skill in o.skills]
    ours = {skill for skill, index in listed if occupations[index].source == "glossary"}
    terms = dict.fromkeys([*vocabulary, *lexicon, *(skill for skill, _ in listed)])
    rows = {term: row for row, term in enumerate(terms)}
    term_rows, owners = torch.tensor([(rows[skill], index) for skill, index in listed]).T
    vectors = targets.place(list(rows))
    users = torch.zeros_like(vectors).index_add(0, term_rows, targets.occupations[owners])
    vectors = normalize(vectors + users / term_rows.bincount(minlength=len(rows)).clamp(min=1)[:, None])
    items = [(term, "en", row, 5.0 if term in ours else 1.0) for term, row in rows.items()]
    for term, names in lexicon.items():
        items += [(name, to, rows[term], 5 / len(names[to])) for to in names for name in names[to]]
    return Lesson(items, vectors, lambda text, language, rng: title_words(text), 64)


def passage_lessons(
    taxonomies: Path, occupations: list[Occupation], targets: Targets, write: PassageWriter
) -> list[Lesson]:
    """Descriptions, duties and lists of skills, each toward the occupations that they belong to."""
    items: list[Item] = []
    for index, occupation in enumerate(occupations):
        items += [(text, language, index, 1.0) for language, text in occupation.descriptions.items()]
        if occupation.skills:
            items.append(
                (" ".join(occupation.skills), "en", index, 5 if occupation.source == "glossary" else 1)
            )
    vectors = list(targets.occupations)
    for code, duties in sources.isco_groups(taxonomies).items():
        if members := [index for index, o in enumerate(occupations) if (o.source, o.group) == ("esco", code)]:
            items.append((duties, "en", len(vectors), 4.0))
            vectors.append(targets.occupations[members].mean(0))
    skills = sources.skills(taxonomies)
    # The teacher is slow, and a skill's first words name it.
    placed = targets.place([" ".join(skill.split()[:8]) for skill in skills])
    return [
        Lesson(items, normalize(torch.stack(vectors)), write, 28),
        Lesson([(skill, "en", row, 1.0) for row, skill in enumerate(skills)], placed, write, 16),
    ]


def chinese_lessons(occupations: list[Occupation], student: Student, write: PassageWriter) -> list[Lesson]:
    """A title lesson and a passage lesson from China's classification, which has no English to learn from.

    The half-trained student places each occupation by the words that it knows, and so learns the others.
    """
    titles: list[Item] = []
    passages: list[Item] = []
    title_targets, occupation_targets = [], []
    for index, occupation in enumerate(occupations):
        names, texts = occupation.unaligned["zh"], [occupation.descriptions["zh"], *occupation.skills]
        with torch.no_grad():
            read, summed = student.encode(
                [title_words(name) or ["0"] for name in names], [title_words(texts[0])]
            )
        occupation_targets.append(normalize(2 * read.mean(0) + summed[-1], dim=0))
        title_targets.append(normalize(read + 0.7 * occupation_targets[-1]))
        titles += [(name, "zh", row, 1.0) for row, name in enumerate(names, len(titles))]
        passages.append((" ".join(texts), "zh", index, len(names) ** 0.5))
    return [
        Lesson(titles, torch.cat(title_targets), write_title, 20),
        Lesson(passages, torch.stack(occupation_targets), write, 4),
    ]


def write_title(title: str, language: str, rng: random.Random) -> list[str]:
    return title_words(varied(title, language, rng))


def commonest_pieces(lessons: Sequence[Lesson], size: int, batches: int, rng: random.Random) -> list[str]:
    """The pieces that the lessons use most. A piece found in one word only is left to that word's own row."""
    texts = (text for lesson in lessons for _ in range(batches) for text in lesson.draw(rng)[0])
    scores: dict[str, float] = defaultdict(float)
    holders: dict[str, int] = Counter()
    for word, count in Counter(word for text in texts for word in text).items():
        whole, *parts = pieces(word)
        scores[whole] += count
        holders[whole] += 2
        for part in parts:
            # A part of one letter is a Chinese character, which is worth a row however rare.
            scores[part] += count**0.5 * (10 if len(part) == 1 else 1)
            holders[part] += 2 if len(part) == 1 else 1
    useful = (piece for piece in scores if holders[piece] > 1)
    return sorted(useful, key=lambda piece: (-scores[piece], piece))[:size]
