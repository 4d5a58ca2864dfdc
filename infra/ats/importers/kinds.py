"""Tells people, jobs and applications apart by a file's column names, so that none is imported as another."""

import re
from collections.abc import Collection

from talentloop.infra.ats.importers import column_names
from talentloop.infra.ats.importers.columns import Columns, bare, key, keys, usual_field
from talentloop.infra.ats.importers.source import Kind, Source
from talentloop.schemas.errors import InvalidInput

WORK = frozenset(
    [
        *("title", "summary", "resume", "skills", "experience", "years_experience"),
        *("education", "degree", "certificates", "languages"),
    ]
)
"""The fields that say what a person does or can do."""
_PERSONAL = ("name", "first_name", "last_name", "email", "phone", "resume", "title", "last_active")
_PERSON_ID = keys(column_names.PERSON_ID)
_JOB_ID = keys(column_names.APPLICATIONS["job_id"])
_OF_A_JOB_TOO = keys(
    f"{column_names.JOBS['title']}|{column_names.JOBS['description']}|language|idioma|nombre|职务"
    "|experience|years experience|years of experience|education|degree|berufserfahrung|experiencia|工作经验|学历"
)
_VACANCY = keys(
    "job|job name|jobs|job applied for|applied for|applied to|position applied for|applied position|vacancy"
    "|requisition|req|opening|posting|stelle|ausschreibung|beworben auf|vacante|oferta|puesto solicitado"
    "|application id|application number|bewerbungs id|id de candidatura|申请编号|应聘职位|申请职位|投递职位|应聘岗位"
)
_VACANCY_TITLES = keys(column_names.JOBS["title"]) - keys("title|titel|título|name|text")
_ANY_ROW_HAS = keys("created at|created on|created|date|at|timestamp|datum|fecha|日期|时间")
_POSTING = keys(
    "description|job description|description plain|content|responsibilities|requirements|job requirements|filters"
    "|hiring manager|hiring team|openings|number of openings|headcount|posted|posted at|posted on|date posted"
    "|published at|opened at|closed at|closing date|apply url|salary range|salary estimate|benefits"
    "|stellenbeschreibung|stellentitel|beschreibung|aufgaben|anforderungen|veröffentlicht am|descripción"
    "|descripción del puesto|requisitos|funciones|fecha de publicación"
    "|职位描述|岗位描述|岗位职责|任职要求|招聘人数|发布时间"
)
_JOBS_FILE = re.compile(
    r"(?<![a-z])(?:jobs|postings|openings|reqs|requisitions|vacancies|stellen\w*|vacantes|ofertas)(?![a-z])|职位|岗位"
)
_REMEDY: dict[Kind, str] = {
    "applications": "Pass --applications",
    "jobs": "Pass --jobs",
    "candidates": "Leave out --jobs and --applications",
}


class Signs:
    """What a file's column names show. A column that the user has mapped shows only its field."""

    def __init__(self, names: Collection[str], columns: Columns, label: str) -> None:
        """`label` is the name of the file, of the sheet, or of the key that holds the list."""
        self.person, self.person_id, self.work, self.job_id, self.vacancy = (list[str]() for _ in range(5))
        self.stage, self.status, self.posting = (list[str]() for _ in range(3))
        self._named = not keys("name|nombre").isdisjoint(map(key, names))
        self._titled = self._named and any(
            (usual_field(name, "candidates") or ("",))[0] == "title" for name in names
        )
        """A "name" beside a title is a person's. Alone it may be a job's."""
        self._named_as_jobs = bool(_JOBS_FILE.search(label.casefold()))
        for name in names:
            if (field := columns.mapped(name)) is None:
                self._read(name)
            elif field in WORK and columns.kind == "candidates":
                self.work.append(name)

    def _read(self, name: str) -> None:
        word = bare(name) or key(name)
        own, _ = usual_field(name, "candidates") or ("", 0)
        step, _ = usual_field(name, "applications") or ("", 0)
        about_them = own in _PERSONAL
        for found, signs in (
            (word in _PERSON_ID, self.person_id),
            (about_them and word not in _OF_A_JOB_TOO, self.person),
            (own in WORK and word not in _OF_A_JOB_TOO, self.work),
            (word in _JOB_ID, self.job_id),
            (word in _VACANCY, self.vacancy),
            (step in ("stage", "applied_at", "rejected_at") and word not in _ANY_ROW_HAS, self.stage),
            (step == "status", self.status),
            (word in _POSTING, self.posting),
        ):
            if found:
                signs.append(name)

    @property
    def applications(self) -> list[str]:
        """The columns that make each row an application, whatever else it holds."""
        people = self.person_id + self.person
        if self.job_id and (self.person_id or self.stage or (people and self.status and not self.posting)):
            return self.job_id + self.stage + self.status
        steps = self.stage + (self.status if people else [])
        if self.vacancy and steps:
            return self.vacancy + steps
        # Ids and stages, with no name: what else the row has is about the vacancy.
        return self.stage if self.person_id and not (self.person or self._named or self.work) else []

    def is_vacancy(self, name: str) -> bool:
        """On the row of an application, "Job Title" is what the person applied for."""
        return name.startswith("job.") or (bool(self.applications) and key(name) in _VACANCY_TITLES)

    def kind(self) -> tuple[Kind | None, list[str]]:
        """None where the names do not tell. Then the columns that tell."""
        if self.applications and not self.work:
            return "applications", self.applications
        jobs = self.job_id or self.posting or self._named_as_jobs
        personal = self.person or self._titled or (self.work and not jobs)
        if self.person_id or (personal and not (self.job_id and self.posting)):
            return "candidates", self.person_id + self.person + self.work
        return ("jobs", self.job_id + self.posting) if jobs else (None, [])


def refuse_another_kind(signs: Signs, source: Source, identified: bool) -> None:
    """`identified` says whether the columns name what the kind that was asked for needs."""
    asked, (found, columns) = source.options.kind, signs.kind()
    if found is None or found == (asked or "candidates"):
        return
    of_people = signs.person_id or (signs.person and not signs.posting) or found == "applications"
    if identified and asked and not (asked == "jobs" and of_people):
        return
    cause = ", ".join(f'"{name[:40]}"' for name in columns[:4]) or "its name"
    insist = "" if asked else ", or --candidates if they really are people"
    raise InvalidInput(f"holds {found}, to judge by {cause}, and was not imported. {_REMEDY[found]}{insist}")
