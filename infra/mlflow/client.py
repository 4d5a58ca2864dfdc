"""MLflow's REST API. Its own client costs each process seconds and 150 MB, and retries for minutes."""

import ssl
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

import httpx

from talentloop.infra.process.proxies import bypass_for_loopback
from talentloop.infra.settings import Settings, required
from talentloop.schemas.errors import NotFound, TalentloopError, Unavailable

_PROXIED = "mlflow-artifacts"
_NOTE = "mlflow.note.content"


class AlreadyExists(TalentloopError):
    pass


class Run(NamedTuple):
    id: str
    artifacts: str


def listed(values: Mapping[str, object]) -> list[dict[str, str]]:
    return [{"key": key, "value": str(value)} for key, value in values.items()]


def mapped(items: list[dict[str, Any]] | None) -> dict[str, Any]:
    return {item["key"]: item.get("value", "") for item in items or []}


class Mlflow:
    """Every call raises Unavailable when the server is out of reach, and none is retried."""

    def __init__(self, settings: Settings) -> None:
        config = settings.mlflow
        url = required(config.url, "mlflow.url").rstrip("/")
        secret = config.password.get_secret_value() if config.password else ""
        bypass_for_loopback(url)
        self._http = httpx.AsyncClient(
            base_url=f"{url}/api/2.0/",
            auth=(config.username, secret) if config.username else None,
            headers={"Authorization": f"Bearer {secret}"} if secret and not config.username else {},
            verify=ssl.create_default_context(cafile=config.ca_file),
            timeout=httpx.Timeout(30, connect=3),
        )

    async def close(self) -> None:
        await self._http.aclose()

    async def get(self, route: str, **query: Any) -> Any:
        return (await self._send("GET", f"mlflow/{route}", params=query)).json()

    async def post(self, route: str, **body: Any) -> Any:
        return (await self._send("POST", f"mlflow/{route}", json=body)).json()

    async def patch(self, route: str, **body: Any) -> None:
        await self._send("PATCH", f"mlflow/{route}", json=body)

    async def delete(self, route: str, **body: Any) -> None:
        await self._send("DELETE", f"mlflow/{route}", json=body)

    async def upload(self, uri: str, folder: Path) -> None:
        for path in _files(folder):
            name = path.relative_to(folder).as_posix()
            await self._send("PUT", _artifact(uri, name), content=path.read_bytes())

    async def download(self, uri: str, name: str) -> bytes:
        return (await self._send("GET", _artifact(uri, name))).content

    async def remove(self, uri: str) -> None:
        """Deletes every file under the address."""
        await self._send("DELETE", _artifact(uri, "").rstrip("/"))

    async def experiment(self, name: str) -> dict[str, str]:
        """Also one that was deleted. Raises `NotFound`."""
        return dict((await self.get("experiments/get-by-name", experiment_name=name))["experiment"])

    async def start_run(self, experiment: str, name: str) -> Run:
        """Also closes the runs that killed trainers left open, so call it only under the trainers' lock."""
        try:
            experiment_id = (await self.experiment(experiment))["experiment_id"]
        except NotFound:
            experiment_id = (await self.post("experiments/create", name=experiment))["experiment_id"]
        left = await self.post("runs/search", experiment_ids=[experiment_id], filter="status = 'RUNNING'")
        for run in left.get("runs", []):
            await self.end_run(run["info"]["run_id"], "KILLED")
        made = await self.post("runs/create", experiment_id=experiment_id, run_name=name, start_time=_now())
        return Run(made["run"]["info"]["run_id"], made["run"]["info"]["artifact_uri"])

    async def log(
        self, run_id: str, params: Mapping[str, object], metrics: Mapping[str, float], note: str
    ) -> None:
        await self.post(
            "runs/log-batch",
            run_id=run_id,
            params=listed(params),
            metrics=[{"key": key, "value": value, "timestamp": _now()} for key, value in metrics.items()],
            tags=listed({_NOTE: note[:5000]}),
        )

    async def remove_notes(self, experiment_id: str) -> None:
        noted = {"experiment_ids": [experiment_id], "filter": f"tags.`{_NOTE}` LIKE '%'"}
        while runs := (await self.post("runs/search", **noted)).get("runs"):
            for run in runs:
                await self.post("runs/delete-tag", run_id=run["info"]["run_id"], key=_NOTE)

    async def end_run(self, run_id: str, status: str) -> None:
        await self.post("runs/update", run_id=run_id, status=status, end_time=_now())

    async def _send(self, method: str, route: str, **request: Any) -> httpx.Response:
        try:
            response = await self._http.request(method, route, **request)
        except httpx.HTTPError as error:
            raise Unavailable(
                f"MLflow at {self._http.base_url.netloc.decode()} does not answer ({type(error).__name__}). "
                "Check `talentloop status`, or the setting `mlflow.url`."
            ) from None
        if response.is_success:
            return response
        if "RESOURCE_ALREADY_EXISTS" in response.text:
            raise AlreadyExists(response.text[:300])
        if "RESOURCE_DOES_NOT_EXIST" in response.text:
            raise NotFound(f"MLflow has no such record: {response.text[:300]}")
        raise Unavailable(f"MLflow answered {response.status_code} to {route}: {response.text[:300]}")


def _artifact(uri: str, name: str) -> str:
    parts = urlsplit(uri)
    if parts.scheme != _PROXIED:
        raise Unavailable(
            f"MLflow keeps these files at {uri}, and talentloop reads them only through the server. "
            "Start MLflow with `--artifacts-destination` in place of `--default-artifact-root`."
        )
    return f"{_PROXIED}/artifacts/{quote(parts.path.strip('/'))}/{quote(name)}"


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _now() -> int:
    return int(time.time() * 1000)
