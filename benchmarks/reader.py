"""How well and how fast résumés are read. Needs no service.

    python benchmarks/reader.py DATA [--generated 1000] [--misses]

DATA holds cv-layouts/ (files with their true fields, never trained on), resumes/ (real ones, of which those with an
odd id are reported) and, for --generated, taxonomies/. Speeds are by the CPU time of one thread.
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from datetime import date
from pathlib import Path

from talentloop.infra.ats.resume_files import text_of
from talentloop.schemas.candidate import Candidate, DegreeLevel
from talentloop.schemas.errors import InvalidInput
from talentloop.serving.language import certificates, credentials, places
from talentloop.serving.language.folding import label
from talentloop.serving.language.profile import read
from talentloop.serving.profiles.resume.completion import completed, reading_of
from talentloop.serving.profiles.resume.periods import periods_in

TODAY = date(2027, 1, 2)
LEVELS = DegreeLevel.__args__
MEASURES = {
    "name": "Name right",
    "jobs": "Jobs with title, employer and start year right, F1",
    "years": "Total years within 1.5",
    "degree": "Highest finished degree",
    "town": "Home town",
    "held": "Held certificates found",
    "not held": "Those not held, taken as held",
    "languages": "Spoken languages found",
}


def key(text):
    return label(text or "").replace(" ", "")


def same_certificate(one, other):
    """Whether they agree, apart from an abbreviation in brackets."""
    one = one.partition(" (")[0]
    usual = certificates.known(one)
    return (
        f" {label(one)} " in f" {label(other)} "
        or key(one) == key(other)
        or usual == certificates.canonical(other)
    )


def score(truth, text):
    """For each measure: how many were right, of how many, and what was read. Texts must agree in every letter."""
    parsed = read(Candidate(id="c", resume=text), TODAY)
    person = parsed.candidate
    wanted = Counter((key(job["title"]), key(job["company"]), int(job["start"][:4])) for job in truth["jobs"])
    found = Counter(
        (key(job.title), key(job.company), job.start and job.start.year) for job in person.experience
    )
    finished = [entry.level for entry in person.education if entry.finished and entry.level]
    degree = max(finished, key=LEVELS.index, default=None)
    town = person.location and person.location.city
    towns = [set(places.stated(one, None, None).cities) for one in (town, truth.get("city"))]
    held = [one.name for one in person.certificates if one.status == "held"]
    spoken = {credentials.language(one) for one in person.languages}

    def among(names):
        return sum(any(same_certificate(name, one) for one in held) for name in names), len(names), held

    scores = {
        "name": (key(person.name) == key(truth["name"]), 1, person.name),
        "jobs": (
            2 * (wanted & found).total(),
            wanted.total() + found.total(),
            (found - wanted, wanted - found),
        ),
    }
    if "years" in truth:
        scores |= {
            "years": (abs((parsed.years or 0) - truth["years"]) <= 1.5, 1, (parsed.years, truth["years"])),
            "degree": (degree == truth["degree"], 1, (degree, truth["degree"])),
            "town": (towns[0] == towns[1] or bool(towns[0] & towns[1]), 1, (town, truth["city"])),
            "held": among(truth["certificates"]),
            "not held": among(truth["not_held"]),
            "languages": (
                len(spoken & {*map(credentials.language, truth["languages"])}),
                len(truth["languages"]),
                spoken,
            ),
        }
    return scores


def table(cases, misses):
    totals = defaultdict(lambda: defaultdict(lambda: [0, 0]))
    for truth, text in cases:
        for measure, (right, count, found) in score(truth, text).items():
            for language in ("all", truth["language"]):
                totals[measure][language][0] += right
                totals[measure][language][1] += count
            if misses and right != (0 if measure == "not held" else count):
                print(truth.get("file", ""), truth.get("layout", ""), measure, found)
    languages = ["all", "en", "de", "es", "zh"]
    print("| | " + " | ".join(languages) + " |\n|---|" + "---|" * len(languages))
    for measure, counts in totals.items():
        cells = [counts[language] for language in languages]
        shown = [
            f"{a / b:.3f}" if measure == "jobs" else f"{a / b:.0%} of {b}" if b else "none" for a, b in cells
        ]
        print(f"| {MEASURES[measure]} | " + " | ".join(shown) + " |")


def labelled(folder):
    for truth in map(json.loads, (folder / "truth.jsonl").read_text(encoding="utf-8").splitlines()):
        try:
            yield truth, text_of((folder / truth["file"]).read_bytes(), truth["file"])
        except InvalidInput as error:
            print(truth["file"], error)
            yield truth, None


def generated(data, count):
    """Résumés whose layout of jobs the tagger never met, from the generator that it was trained on."""
    from talentloop.retrain.reader import material, resumes

    write = resumes.Writer(material.gathered(data / "taxonomies", None), seed=1_000, held_out=True)
    for resume in (write() for _ in range(count)):
        entries, name = defaultdict(dict), []
        for kind, start, end in resume.fields:
            entries[sum(at <= start for at in resume.opens)][kind] = resume.text[start:end]
            name += [resume.text[start:end]] * (kind == "name")
        jobs = [one for one in entries.values() if "title" in one]
        starts = [periods_in(job.get("date", "")) for job in jobs]
        # Where a job leaves out its employer or its dates, the right answer is a matter of opinion.
        if all(starts) and all("company" in job for job in jobs) and len(set(name)) == len(name):
            jobs = [job | {"start": str(start[0].start)} for job, start in zip(jobs, starts, strict=True)]
            yield {"language": resume.language, "name": " ".join(name), "jobs": jobs}, resume.text


def per_second(work, items):
    began = time.process_time()
    for item in items:
        work(item)
    return len(items) / (time.process_time() - began)


def fields(text):
    candidate = Candidate(id="c", resume=text)
    return completed(candidate, reading_of(candidate, TODAY))


def real(data):
    lines = (data / "resumes/resumes.jsonl").read_text(encoding="utf-8").strip().split("\n")
    halves = [
        [one["summary"] for one in map(json.loads, lines) if int(one["id"]) % 2 == odd] for odd in (0, 1)
    ]
    per_second(
        fields, halves[0]
    )  # As in an agent that has run for a moment: models loaded, common words known.
    print(f"Real résumés, from text to fields: {per_second(fields, halves[1]):.0f} a second")
    people = [read(Candidate(id="c", resume=text), TODAY) for text in halves[1]]
    for what, has in {
        "years": lambda one: one.years,
        "a title for every job": lambda one: (
            one.candidate.experience and all(j.title for j in one.candidate.experience)
        ),
        "a degree's level": lambda one: any(entry.level for entry in one.candidate.education),
        "a name, which none states": lambda one: one.candidate.name,
    }.items():
        print(
            f"Of {len(people)} real résumés, {sum(bool(has(one)) for one in people) / len(people):.1%} get {what}"
        )
    truths = map(json.loads, (data / "cv-layouts/truth.jsonl").read_text(encoding="utf-8").splitlines())
    laid_out = [
        data / "cv-layouts" / one["file"] for one in truths if one["file"].endswith("pdf") and not one["scan"]
    ]
    texts = [text_of(path.read_bytes(), path.name) for path in laid_out]
    print(f"Texts of cv-layouts, from text to fields: {per_second(fields, texts):.0f} a second")
    for what, paths in {
        "cv-layouts": laid_out,
        "resumes/pdf": sorted(data.glob("resumes/pdf/*.pdf")),
    }.items():
        rate = per_second(lambda path: fields(text_of(path.read_bytes(), path.name)), paths)
        print(f"PDFs of {what}, from file to fields: {rate:.0f} a second")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--generated", type=int, default=0, help="Also score this many generated résumés.")
    parser.add_argument("--misses", action="store_true", help="Print what was read wrongly.")
    arguments = parser.parse_args()
    table(labelled(arguments.data / "cv-layouts"), arguments.misses)
    real(arguments.data)
    if arguments.generated:
        table(generated(arguments.data, arguments.generated), arguments.misses)
