"""Simulated recruiters at work on a running deployment, through its HTTP API."""

import asyncio
import heapq
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import httpx
import numpy as np

from talentloop.retrain.simulation.pool import Opening
from talentloop.retrain.simulation.recruiters import Recruiters, ndcg
from talentloop.schemas.errors import Unavailable
from talentloop.schemas.events import new_id

ACTOR = "simulated-recruiter"
SEARCHES_A_DAY = 10
AT_ONCE = 4


class Desk:
    """Later stages come searches later, and name only the job, as they would from an ATS."""

    def __init__(self, http: httpx.AsyncClient, recruiters: Recruiters, seed: int = 0) -> None:
        self._http = http
        self._recruiters = recruiters
        self._random = np.random.default_rng(seed)
        self._delayed: list[tuple[float, str, dict[str, Any]]] = []
        self.searches = self.actions = 0

    async def work(self, openings: Sequence[Opening]) -> None:
        """One search for each opening, and the feedback that is due by then."""
        for start in range(0, len(openings), AT_ONCE):
            some = openings[start : start + AT_ONCE]
            answers = await asyncio.gather(*(self.search(opening, explore=True) for opening in some))
            for opening, answer in zip(some, answers, strict=True):
                self._review(opening, answer)
            due = []
            while self._delayed and self._delayed[0][0] <= self.searches:
                _, key, event = heapq.heappop(self._delayed)
                due.append(event | {"id": key, "at": datetime.now(UTC).isoformat()})
            if due:
                await self.post("/v1/events", due)
            self.actions += len(due)

    async def search(self, opening: Opening, *, explore: bool = False) -> Any:
        return await self.post(
            "/v1/search", {"job_id": opening.job["id"], "explore": explore, "actor": ACTOR}
        )

    async def quality(self, openings: Sequence[Opening]) -> float:
        """The mean true nDCG@20 of what is served now. It sends no feedback."""
        scores = [
            ndcg(self._recruiters.grades(opening), self.rows(await self.search(opening)))
            for opening in openings
        ]
        return float(np.mean(scores))

    def rows(self, answer: Any) -> list[int]:
        return [self._recruiters.row[result["candidate_id"]] for result in answer["results"]]

    def _review(self, opening: Opening, answer: Any) -> None:
        self.searches += 1
        for deed in self._recruiters.review(
            self._recruiters.liking(opening), self.rows(answer), self._random
        ):
            event = {
                "type": "feedback",
                "action": deed.action,
                "candidate_id": answer["results"][deed.place]["candidate_id"],
                "actor": ACTOR,
                **({"job_id": opening.job["id"]} if deed.days_later else {"search_id": answer["search_id"]}),
            }
            heapq.heappush(self._delayed, (self.searches + deed.days_later * SEARCHES_A_DAY, new_id(), event))

    async def get(self, path: str) -> Any:
        return await self._call("GET", path)

    async def post(self, path: str, body: Any) -> Any:
        return await self._call("POST", path, body)

    async def _call(self, method: str, path: str, body: Any = None) -> Any:
        try:
            response = await self._http.request(method, path, json=body)
        except httpx.HTTPError as error:
            raise Unavailable(
                f"The API failed with {type(error).__name__}. See `talentloop status`."
            ) from None
        if response.is_error:
            raise Unavailable(f"The API answered {response.status_code} to {path}: {response.text[:300]}")
        return response.json()
