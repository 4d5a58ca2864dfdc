"""Rows a second from each format into Kafka, and peak memory, at two sizes. The command's start counts.

    talentloop up --detach
    python benchmarks/imports.py [--rows 20000]

The rows go into a namespace of their own, which no agent reads and which is removed afterwards.
"""

import argparse
import csv
import json
import random
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import openpyxl
import psutil

from talentloop.infra.kafka import admin as kafka
from talentloop.infra.settings import load_settings
from talentloop.retrain.simulation.pool import people

COLUMNS = ["id", "name", "title", "skills", "years_experience", "city", "country", "last_active", "summary"]


def table(count):
    yield COLUMNS
    for person in people(count):
        flat = person.candidate | person.candidate.get("location", {})
        flat["skills"] = "; ".join(flat.get("skills", []))
        yield [flat.get(column) for column in COLUMNS]


def applications(count):
    chance, today = random.Random(0), datetime.now(UTC).date()
    yield ["job_id", "candidate_id", "stage", "applied_at"]
    for number in range(count):
        stage = chance.choice(["Rejected"] * 7 + ["Applied", "Interview", "Hired"])
        yield [
            f"j{number // 30}",
            f"c{chance.randrange(count)}",
            stage,
            today - timedelta(chance.randrange(700)),
        ]


def write(path, count):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in table(count):
            sheet.append(row)
        book.save(path)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows(applications(count) if path.stem == "applications" else table(count))
        else:
            file.writelines(json.dumps(p.candidate, ensure_ascii=False) + "\n" for p in people(count))


def measure(path, namespace):
    """Seconds on the clock, seconds of processor time, and peak bytes."""
    command = [
        sys.executable,
        "-m",
        "talentloop",
        "--set",
        f"namespace={namespace}",
        "import",
        "--no-wait",
        *(["--applications"] if path.stem == "applications" else []),
        path,
    ]
    started, used, peak = time.perf_counter(), 0.0, 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            used, peak = sum(process.cpu_times()[:2]), max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        raise SystemExit(f"The import of {path.name} failed.")
    return time.perf_counter() - started, used, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=20_000, help="The smaller size.")
    parser.add_argument("--formats", nargs="+", default=["jsonl", "csv", "xlsx", "applications"])
    arguments = parser.parse_args()
    settings = load_settings({"namespace": f"imports_{uuid.uuid4().hex[:12]}"})
    kafka.ensure_topics(settings)
    print("| Format | Rows | Rows a second | Rows a processor second | Peak MB |\n|---|---|---|---|---|")
    try:
        for kind in arguments.formats:
            for count in (arguments.rows, 10 * arguments.rows):
                with tempfile.TemporaryDirectory() as folder:
                    name = "applications.csv" if kind == "applications" else f"people.{kind}"
                    write(path := Path(folder, name), count)
                    seconds, used, peak = measure(path, settings.namespace)
                rates = f"{count / seconds:,.0f} | {count / used:,.0f}"
                print(f"| {kind} | {count:,} | {rates} | {peak / 1e6:.0f} |", flush=True)
    finally:
        with kafka.admin(settings) as admin:
            admin.delete_topics(list(settings.topics))


if __name__ == "__main__":
    main()
