"""Two API processes behind one address, as a load balancer has them."""

import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle

import httpx
import pytest

from tests.waiting import eventually


@pytest.fixture(scope="module")
def second_api(site):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "talentloop", "--home", site.settings.home, "run", "api"]
    url = f"http://127.0.0.1:{port}"

    def ready():
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/readyz", trust_env=False).is_success

    with subprocess.Popen(command, env=os.environ | {"TALENTLOOP_API_PORT": str(port)}) as process:
        try:
            eventually(ready, seconds=120)
            yield url
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def call(site, second_api):
    """Each request goes to the process that did not answer the one before."""
    turns = cycle([site.url, second_api])

    class Balancer(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = http.request(
                self.command, next(turns) + self.path, content=body, headers=self.headers.items()
            )
            self.send_response_only(answer.status_code)
            self.end_headers()
            self.wfile.write(answer.content)

        do_POST = do_GET

    def call(path, body=None, role="search"):
        headers = {"Authorization": f"Bearer {site.keys[role]}"}
        url = f"http://127.0.0.1:{server.server_port}/v1/{path}"
        return http.request("POST" if body else "GET", url, json=body, headers=headers)

    with (
        httpx.Client(timeout=60, trust_env=False) as http,
        ThreadingHTTPServer(("127.0.0.1", 0), Balancer) as server,
    ):
        threading.Thread(target=server.serve_forever).start()
        yield call
        server.shutdown()


def test_what_one_process_did_the_other_shows_at_once(call):
    job = call("jobs", {"title": "Shared", "search": {"text": "engineer"}}).json()["id"]
    first = call("search", {"job_id": job}).json()
    second = call("search", {"cursor": first["cursor"]}).json()
    people = [result["candidate_id"] for result in first["results"] + second["results"]]
    assert len(set(people)) == 40

    for stage in ("shortlist", "reject", "hire"):
        call(f"candidates/{people[0]}/stage", {"job_id": job, "stage": stage}).raise_for_status()
        assert [one["stage"] for one in call(f"jobs/{job}/pipeline").json()["people"]] == [stage]


def test_of_two_recruiters_who_decide_in_the_same_instant_exactly_one_wins(call, site):
    def decide(person, role, stage):
        return call(f"candidates/{person}/stage", {"job_id": "Tanner", "stage": stage, "seen": "apply"}, role)

    winners = {}
    for person in site.job("Tanner", applicants=8):
        with ThreadPoolExecutor(2) as threads:
            answers = threads.map(decide, [person] * 2, ["search", "colleague"], ["hire", "reject"])
            won, lost = sorted(answers, key=lambda answer: answer.status_code)
        assert (won.status_code, lost.status_code) == (200, 409)
        winners[person] = won.json()["now"]["stage"]
    assert site.stages("Tanner") == winners
