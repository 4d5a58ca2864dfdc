from datetime import UTC, datetime

import numpy as np

from talentloop.schemas.candidate import Candidate
from talentloop.serving.language.profile import read
from talentloop.serving.profiles.index_document import cards_of
from talentloop.serving.text.cross_encoder import phrase_encoder

NOW = datetime(2027, 1, 1, tzinfo=UTC)


def test_a_selection_has_the_same_columns_whether_or_not_its_source_worked_them_out():
    people = [Candidate(id=f"c{n}", title=f"Analyst {n}", skills=["SQL"] * (n % 2)) for n in range(8)]
    parsed = [(one, n + 1, read(one, NOW.date())) for n, one in enumerate(people)]
    fresh, used = (cards_of(phrase_encoder(), parsed, NOW) for _ in range(2))
    assert (used.have("SQL").sum(), len(used.profile_vectors)) == (4, 8)
    rows = np.array([5, 2, 7])
    one, other = fresh.take(rows), used.take(np.arange(8)[::-1]).take(7 - rows)
    assert one.ids == other.ids == ["c5", "c2", "c7"]
    assert one.have("SQL").tolist() == other.have("SQL").tolist() == [True, False, True]
    assert (one.profile_vectors == other.profile_vectors).all()
