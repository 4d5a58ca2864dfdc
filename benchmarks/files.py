"""Seconds for résumé files through each interface, for a usual folder and for one ten times the size.

    talentloop up --detach
    python benchmarks/files.py DATA [--files 50] [--scans 2]

DATA holds cv-layouts/ and cv-outside/, whose PDF, Word and text files are copied until there are enough. Scans need the
`ocr` extra. A command's start counts. Each folder goes to a new tenant, deleted afterwards.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

from desk import new_tenant

from talentloop.infra.settings import load_settings

UPLOADERS = 2


def command(*words):
    subprocess.run([sys.executable, "-m", "talentloop", *words], check=True, capture_output=True)


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def timed(folder, deployment):
    with new_tenant(deployment) as (settings, api), ThreadPoolExecutor(UPLOADERS) as pool:

        def post(file):
            api.post("files", params={"name": file.name}, content=file.read_bytes()).raise_for_status()

        return [
            seconds(lambda: command("parse", folder, "--json")),
            seconds(lambda: command("--tenant", settings.tenant, "import", folder)),
            seconds(lambda: list(pool.map(post, folder.iterdir()))),
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--files", type=int, default=50)
    parser.add_argument("--scans", type=int, default=2)
    options, deployment = parser.parse_args(), load_settings()
    layouts = options.data / "cv-layouts"
    truth = [json.loads(line) for line in (layouts / "truth.jsonl").read_text(encoding="utf-8").splitlines()]
    scans, typed = ([layouts / one["file"] for one in truth if one["scan"] == scan] for scan in (True, False))
    typed = sorted([*typed, *(options.data / "cv-outside").glob("*.pdf")], key=lambda file: file.stem[::-1])
    print(f"{'Seconds':<14}{'parse':>8}{'import':>8}{'HTTP':>8}")
    for kind, files, usual in (("files", typed, options.files), ("scans", scans, options.scans)):
        for count in (usual, 10 * usual) if usual else ():
            with tempfile.TemporaryDirectory() as folder:
                for number, file in enumerate(islice(cycle(files), count)):
                    shutil.copy(file, Path(folder) / f"{number}{file.suffix}")
                cells = "".join(f"{took:8.1f}" for took in timed(Path(folder), deployment))
            print(f"{f'{count} {kind}':<14}{cells}", flush=True)


if __name__ == "__main__":
    main()
