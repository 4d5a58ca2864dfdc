"""How well a posting's title is read from its description alone. Needs no running service.

    python benchmarks/postings.py FILE

FILE has one JSON object a line, with `title` and `description`. A title counts as right when it shares two words
with the listed one, or its only word. Some descriptions never name their job.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from talentloop.serving.language.asking import preferences
from talentloop.serving.language.words import terms

if __name__ == "__main__":
    counts: Counter[str] = Counter()
    with Path(sys.argv[1]).open(encoding="utf-8") as file:
        for posting in map(json.loads, file):
            wanted = preferences(description=posting["description"])
            listed, found = set(terms(posting["title"])), set(terms(wanted.title or ""))
            right = len(listed & found) >= min(2, len(listed))
            counts.update(["postings", "right" if right else "other" if found else "no title"])
            counts.update(name for name in ("skills", "years") if getattr(wanted, name))
    print(json.dumps(counts))
