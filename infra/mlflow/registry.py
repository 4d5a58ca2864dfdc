"""Model versions in MLflow's registry: the aliases, promotion, rollback and their record."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from talentloop.infra.mlflow.client import AlreadyExists, Mlflow, Run, listed, mapped
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import InvalidInput, NotFound
from talentloop.schemas.manifest import COLD_START

OVERRIDE = "override_reason"
ENCODER_TAG = "tuned_encoder"
"""The id of the encoder that a version carries. Absent where it uses the deployment's own."""
REFUSED = "refused"
"""The tag in which a worker says why it will not serve a version."""
_MOVE = "move."
_REASON_CHARACTERS = 1000


class Version(BaseModel):
    version: str
    created: datetime
    passed: bool
    verdict: str
    aliases: list[str]
    tags: dict[str, str]
    run_id: str
    source: str = Field(exclude=True)

    @property
    def objection(self) -> str | None:
        """Why the gate forbids serving it, unless somebody has overridden that."""
        if self.passed or self.tags.get(OVERRIDE, "").strip():
            return None
        return (
            f"Model {self.version} failed the gate and has no `{OVERRIDE}` tag. {self.verdict} To serve it "
            f"anyway, run `talentloop models promote {self.version} --reason WHY`, or add the tag in MLflow."
        )


class Move(BaseModel):
    """One change of champion."""

    format: Literal[1] = 1
    at: datetime
    action: Literal["promote", "rollback"]
    version: str
    previous: str
    by: str
    reason: str | None = None


class State(BaseModel):
    champion: str
    challenger: str | None
    moves: list[Move]
    """Oldest first."""

    @property
    def unrecorded(self) -> bool:
        """Whether the alias was moved in MLflow itself since the last move on record."""
        return self.champion != (self.moves[-1].version if self.moves else COLD_START)

    @property
    def lineage(self) -> list[str]:
        """The champion last, and before it the versions to which rollbacks would return."""
        line = [COLD_START]
        for move in self.moves:
            if move.action == "rollback" and move.version in line:
                while line[-1] != move.version:
                    line.pop()
            elif line[-1] != move.version:
                line.append(move.version)
        return line if line[-1] == self.champion else [*line, self.champion]


class Registry:
    """An async context manager. Without a `champion` alias, the champion is the cold start."""

    def __init__(self, settings: Settings) -> None:
        self.mlflow = Mlflow(settings)
        self.name = settings.model_name

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.mlflow.close()

    async def state(self) -> State:
        return await self.existing_state() or State(champion=COLD_START, challenger=None, moves=[])

    async def existing_state(self) -> State | None:
        """None where the registry does not know our model: nothing was trained, or its data is lost."""
        try:
            model = (await self.mlflow.get("registered-models/get", name=self.name))["registered_model"]
        except NotFound:
            return None
        aliases = {alias["alias"]: alias["version"] for alias in model.get("aliases", [])}
        tags = sorted(mapped(model.get("tags")).items())
        return State(
            champion=aliases.get("champion", COLD_START),
            challenger=aliases.get("challenger"),
            moves=[Move.model_validate_json(value) for key, value in tags if key.startswith(_MOVE)],
        )

    async def status(self) -> dict[str, str | None]:
        """The two aliases, and under `refused` the reason why workers are not serving the champion."""
        state = await self.state()
        refused = None
        if state.champion != COLD_START:
            champion = await self.version(state.champion)
            refused = champion.objection or champion.tags.get(REFUSED)
        return {"champion": state.champion, "challenger": state.challenger, "refused": refused}

    async def version(self, version: str) -> Version:
        if version.isascii() and version.isdigit() and len(version) < 10:
            with suppress(NotFound):
                found = await self.mlflow.get("model-versions/get", name=self.name, version=version)
                return _version(found["model_version"])
        raise NotFound(f"There is no model version {version[:40]!r}. `talentloop models list` shows them.")

    async def versions(self) -> list[Version]:
        """The latest thousand, newest first."""
        state = await self.state()
        found = await self.mlflow.get(
            "model-versions/search",
            filter=f"name = '{self.name}'",
            order_by="version_number DESC",
            max_results=1000,
        )
        versions = [_version(version) for version in found.get("model_versions", [])]
        aliases = {"champion": state.champion, "challenger": state.challenger}
        for version in versions:  # a search leaves the aliases out
            version.aliases = [alias for alias, holder in aliases.items() if holder == version.version]
        return versions

    async def metrics(self, version: Version) -> dict[str, float]:
        return mapped(
            (await self.mlflow.get("runs/get", run_id=version.run_id))["run"]["data"].get("metrics")
        )

    async def register(self, run: Run, *, passed: bool, verdict: str, tags: Mapping[str, str]) -> Version:
        """Make a version of the run's `model` folder: in one call with its tags, so never half made."""
        with suppress(AlreadyExists):
            await self.mlflow.post("registered-models/create", name=self.name)
        made = await self.mlflow.post(
            "model-versions/create",
            name=self.name,
            source=f"{run.artifacts}/model",
            run_id=run.id,
            description=verdict,
            tags=listed({**tags, "passed": str(passed).lower()}),
        )
        version = _version(made["model_version"])
        if passed:
            await self._point("challenger", version.version)
        return version

    async def tag(self, version: str, key: str, value: str | None) -> None:
        """None removes the tag."""
        if value is None:
            await self.mlflow.delete("model-versions/delete-tag", name=self.name, version=version, key=key)
        else:
            await self.mlflow.post(
                "model-versions/set-tag", name=self.name, version=version, key=key, value=value
            )

    async def promote(self, version: str, *, by: str, reason: str | None = None) -> Move:
        """A version that failed the gate takes a reason. Promoting the champion again records nothing."""
        reason = (reason or "").strip() or None
        if reason and len(reason) > _REASON_CHARACTERS:
            raise InvalidInput(f"The reason has {len(reason)} characters; the most is {_REASON_CHARACTERS}.")
        if version != COLD_START:
            found = await self.version(version)
            version = found.version
            if reason and not found.passed:
                await self.tag(version, OVERRIDE, reason)
            elif found.objection:
                raise InvalidInput(found.objection)
        return await self._move(await self.record_outside_move(), "promote", version, by, reason)

    async def rollback(self, *, by: str, reason: str | None = None) -> Move:
        """Return to the champion before this one; a second rollback goes further back, not forth."""
        state = await self.record_outside_move()
        for version in reversed(state.lineage[:-1]):
            if version != state.champion and await self._servable(version):
                return await self._move(
                    state, "rollback", version, by, reason and reason[:_REASON_CHARACTERS]
                )
        raise InvalidInput(
            "The cold start (version 0) is serving, and there is nothing earlier to roll back to."
        )

    async def record_outside_move(self) -> State:
        """If the alias was moved in MLflow itself, put that on the record too."""
        state = await self.state()
        if state.unrecorded:
            version = None if state.champion == COLD_START else await self.version(state.champion)
            reason = version.tags.get(OVERRIDE, "")[:_REASON_CHARACTERS] if version else ""
            move = Move(
                at=datetime.now(UTC),
                action="promote",
                version=state.champion,
                previous=state.moves[-1].version if state.moves else COLD_START,
                by="MLflow",
                reason=reason or None,
            )
            await self._record(state, move)
        return state

    async def _move(
        self, state: State, action: Literal["promote", "rollback"], version: str, by: str, reason: str | None
    ) -> Move:
        move = Move(
            at=datetime.now(UTC),
            action=action,
            version=version,
            previous=state.champion,
            by=by,
            reason=reason,
        )
        if version != state.champion:
            await self._point("champion", version)
            await self._record(state, move)
        return move

    async def _record(self, state: State, move: Move) -> None:
        # Keyed by its number, so that two processes which see the same move leave one record of it.
        key = f"{_MOVE}{len(state.moves) + 1:06}"
        await self.mlflow.post(
            "registered-models/set-tag", name=self.name, key=key, value=move.model_dump_json()
        )
        state.moves.append(move)
        if state.challenger == move.version:
            await self._point("challenger", COLD_START)
            state.challenger = None

    async def _point(self, alias: str, version: str) -> None:
        if version == COLD_START:
            await self.mlflow.delete("registered-models/alias", name=self.name, alias=alias)
        else:
            await self.mlflow.post("registered-models/alias", name=self.name, alias=alias, version=version)

    async def _servable(self, version: str) -> bool:
        if version == COLD_START:
            return True
        try:
            found = await self.version(version)
        except NotFound:
            return False
        return not found.objection and REFUSED not in found.tags


def _version(found: dict[str, Any]) -> Version:
    tags = mapped(found.get("tags"))
    return Version(
        version=found["version"],
        created=datetime.fromtimestamp(int(found["creation_timestamp"]) / 1000, UTC),
        passed=tags.get("passed") == "true",
        verdict=found.get("description", ""),
        aliases=found.get("aliases", []),
        tags=tags,
        run_id=found.get("run_id", ""),
        source=found.get("source", ""),
    )
