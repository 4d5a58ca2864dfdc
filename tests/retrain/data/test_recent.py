from datetime import timedelta

from talentloop.infra.opensearch import client as opensearch
from talentloop.infra.stores import Stores
from talentloop.retrain.data.recent import recent_feedback
from talentloop.retrain.data.selection import Selection

DAY = 24 * 60


async def test_only_the_latest_jobs_are_read_each_whole_and_all_that_follows_a_logged_search(
    settings, store, act, page
):
    acts = [
        act(action, person, job=f"j{day}", minute=(day + wait) * DAY)
        for day in (0, 10, 20, 30)
        for action, person, wait in (
            ("apply", "a", 0),
            ("apply", "b", 0),
            ("reject", "b", 2),
            ("hire", "a", 12),
        )
    ]
    await store([], [*acts, act("click", "c", search="s", minute=0)])

    async def read(applications):
        async with opensearch.connect(settings) as client:
            found, day = await recent_feedback(Stores(client, settings), Selection(), applications)
        jobs = {one.job_id for one in found}
        assert len(found) == 4 * len(jobs) - 3  # and the click, which has no job
        return jobs - {None}, day

    jobs, day = await read(3)
    assert jobs == {"j20", "j30"}
    assert day <= acts[-2].at < day + timedelta(days=1)
    assert await read(9) == ({"j0", "j10", "j20", "j30"}, None)
    await store([page("s", "c", job=None, minute=21 * DAY)], [])
    assert (await read(0))[0] == {"j10", "j20", "j30"}
