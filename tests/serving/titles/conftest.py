"""An OpenAI-compatible server on loopback whose faults are scripted."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from talentloop.infra.llm import client as llm_adapter

# Made-up titles among them, which no encoder can relate without the descriptions.
SUMMARIES = {
    "zorblat": "Prepares meals and runs a restaurant kitchen",
    "quimp": "Prepares meals in a hotel kitchen",
    "chef": "Prepares meals and plans the menus of a kitchen",
    "welder": "Joins steel with a torch",
    "nurse": "Cares for patients in a hospital",
}


def completion(content):
    return 200, {"choices": [{"message": {"content": content}}]}, {}


class Endpoint(ThreadingHTTPServer):
    """`fault(question)` may return (status, body, headers), an answer's text, or None to answer well."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.fault = lambda question: None

    @property
    def llm(self):
        return {"url": self.url, "model": "scripted", "timeout_s": 5, "attempts": 3, "deadline_ms": 5000}

    @property
    def questions(self):
        return [json.loads(request["messages"][1]["content"]) for request in self.requests]

    def handle_error(self, request, client_address):
        pass  # a client that timed out

    def answer(self, request):
        self.requests.append(request)
        if "input" in request:
            rows = [
                {"index": n, "embedding": [len(t), t.count("e"), 1]} for n, t in enumerate(request["input"])
            ]
            return self.fault(request) or (200, {"data": rows[::-1]}, {})
        question = json.loads(request["messages"][1]["content"])
        if (fault := self.fault(question)) is not None:
            return completion(fault) if isinstance(fault, str) else fault
        if "title" in question:
            known = [summary for word, summary in SUMMARIES.items() if word in question["title"]]
            return completion(json.dumps({"summary": known[0] if known else f"Works as {question['title']}"}))
        both = all("kitchen" in summary for summary in question.values())
        return completion(json.dumps({"score": 9 if both else 1}))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.authorization = self.headers["authorization"]
        self.server.last_at = time.monotonic()
        status, body, headers = self.server.answer(request)
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"content-length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch):
    monkeypatch.setattr(llm_adapter, "FIRST_PAUSE_S", 0.01)
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
