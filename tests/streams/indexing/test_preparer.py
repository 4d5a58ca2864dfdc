import multiprocessing
from concurrent.futures import BrokenExecutor
from datetime import UTC, datetime

import pytest

from talentloop.infra.opensearch.client import dumps
from talentloop.infra.stores.profiles import StoredProfile
from talentloop.schemas.candidate import Candidate
from talentloop.serving.profiles.resume import completion
from talentloop.serving.text.own_encoder import OwnEncoder
from talentloop.streams.indexing import preparer

RESUME = (
    "{name}\n{name:.3}@example.org\n\nExperience\n{title}, Hilltop Ltd\n2019 - 2023\n{name} used SQL daily.\n"
)
PEOPLE = [
    Candidate(id="a", resume=RESUME.format(name="Ada Okafor", title="Data Analyst")),
    Candidate(id="b", title="Chef"),
    Candidate(id="c", summary=RESUME.format(name="Ben Varga", title="Accountant")),
]
STORED = [StoredProfile(one.id, ref, 1, one, datetime.now(UTC)) for ref, one in enumerate(PEOPLE, 1)]


async def test_resumes_read_by_a_helper_give_the_same_documents_and_a_killed_helper_is_replaced(monkeypatch):
    encoder = OwnEncoder()
    monkeypatch.setattr(preparer, "HELPERS", 1)
    preparing = preparer.Preparer()
    _, alone = await preparing.prepare(encoder, STORED)
    monkeypatch.setattr(preparer, "LIVE_BATCH", 1)
    monkeypatch.setattr(completion, "read_text", None)
    others = set(multiprocessing.active_children())

    def kill_helper():
        (helper,) = set(multiprocessing.active_children()) - others
        helper.kill()
        helper.join()

    with monkeypatch.context() as patch:
        patch.setattr(preparer, "_prepared", lambda *given: (kill_helper(), list(given[3])))
        with pytest.raises(BrokenExecutor):
            await preparing.prepare(encoder, STORED)
    _, helped = await preparing.prepare(encoder, STORED)
    kill_helper()
    assert dumps(helped) == dumps(alone)
