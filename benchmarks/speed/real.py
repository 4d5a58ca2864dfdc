"""A pool of any size, spliced from real résumés, and searches that carry requirements."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.work import Json, marked
from talentloop.serving.language.skills import built_in
from talentloop.serving.language.words import analysed

PARTS = 3
SENTENCES = (
    "{title} with {a} and {b}, {years}+ years",
    "{title} with a bachelor's degree, must know {a}, {b} preferred",
    "{title} with {a} or {b}, no interns",
    "{title} who has used {a}, must speak Spanish, at least {years} years",
)


class Spliced:
    """`folder` holds resumes.jsonl (id, title, summary) and categories.tsv (id, category)."""

    name = "spliced résumés"

    def __init__(self, folder: Path) -> None:
        rows = (folder / "categories.tsv").read_text(encoding="utf-8").splitlines()
        category = dict(row.split("\t") for row in rows)
        with (folder / "resumes.jsonl").open(encoding="utf-8") as file:
            self._resumes = [json.loads(line) for line in file]
        alike = defaultdict(list)
        for resume in self._resumes:
            resume["alike"] = alike[category[resume["id"]]]
            resume["alike"].append(resume["summary"].splitlines())

    def candidates(self, start: int, stop: int) -> Iterator[Json]:
        """Each has the first, middle and last third of three résumés of one category, and no other field."""
        for number in range(start, stop):
            draw = random.Random(number)
            lines = []
            for part, source in enumerate(draw.choices(draw.choice(self._resumes)["alike"], k=PARTS)):
                lines += source[len(source) * part // PARTS : len(source) * (part + 1) // PARTS]
            yield marked({"id": f"person-{number}", "resume": "\n".join(lines)}, number)

    def flat(self, candidate: Json) -> Json:
        return {"id": candidate["id"], "text": candidate["resume"]}

    def searches(self, seed: int) -> Iterator[Json]:
        """A résumé's title with two of its skills, in a sentence. No two are alike."""
        draw, seen = random.Random(seed), set()
        wanted = [
            (one["title"].lower(), _skills(one["summary"])) for one in self._resumes if one.get("title")
        ]
        wanted = [(title, skills) for title, skills in wanted if len(skills) > 1]
        while True:
            title, skills = draw.choice(wanted)
            a, b = draw.sample(skills, 2)
            text = draw.choice(SENTENCES).format(title=title[:60], a=a, b=b, years=draw.randint(2, 8))
            if text not in seen:
                seen.add(text)
                yield {"text": text}


def _skills(text: str) -> list[str]:
    plain, terms = analysed(text)
    return [skill for skill, _ in Counter(built_in().find(terms, plain)).most_common(8)]
