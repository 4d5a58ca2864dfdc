import pytest

from talentloop.infra.ats.importers.reading import Reading
from talentloop.infra.ats.importers.source import Options


def _dumped(events, part):
    return [
        getattr(e, part).model_dump(mode="json", exclude_defaults=True) for e in events if hasattr(e, part)
    ]


class Read:
    def __init__(self, paths, **options):
        reading = Reading(paths, Options(**options))
        self.events = list(reading)
        self.people = _dumped(self.events, "candidate")
        self.jobs = _dumped(self.events, "job")
        self.bad = reading.bad
        self.ids = [person["id"] for person in self.people]
        self.problems = {problem.place: problem.cause for problem in reading.problems}
        self.messages = [str(problem) for problem in reading.problems]
        self.left_out = reading.left_out


@pytest.fixture
def read(tmp_path):
    """`read(name, content, **options)` writes a file and reads it. Without content it reads what is there."""

    def read(name, content=None, **options):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return Read([tmp_path / name], **options)

    return read
