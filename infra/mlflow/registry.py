"""One tenant's model versions in MLflow's registry: the aliases, promotion, rollback and their record."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, suppress
from datetime import UTC, datetime
from typing import Literal, Self
from uuid import uuid4

from talentloop.infra.mlflow.client import AlreadyExists, Mlflow, Run, listed, mapped
from talentloop.infra.mlflow.lock import locked
from talentloop.infra.mlflow.records import ENCODER_TAG, MOVE_TAG, OVERRIDE, REFUSED, Move, State, Version
from talentloop.infra.settings import Settings
from talentloop.schemas.errors import Conflict, InvalidInput, NotFound
from talentloop.schemas.manifest import COLD_START
from talentloop.schemas.scope import DEFAULT_TENANT

__all__ = ["ENCODER_TAG", "OVERRIDE", "Move", "Registry", "State", "Version"]

_REASON_CHARACTERS = 1000
_PAGE = 5
"""Models in one answer to a poll for changes, which mostly needs only the newest."""


class Registry:
    """An async context manager, for `settings.tenant`. Without a `champion` alias, the champion is version 0."""

    def __init__(self, settings: Settings, mlflow: Mlflow | None = None) -> None:
        self.mlflow = mlflow or Mlflow(settings)
        self.settings = settings
        self._prefix = f"{settings.model_name}."
        self.name = (
            settings.model_name if settings.tenant == DEFAULT_TENANT else self._prefix + settings.tenant
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.mlflow.close()

    def of(self, tenant: str) -> "Registry":
        """Another tenant's registry, on the same connection."""
        return Registry(self.settings.for_tenant(tenant), self.mlflow)

    async def state(self) -> State:
        return await self.existing_state() or State()

    async def existing_state(self) -> State | None:
        """None where the registry does not know our model: nothing was trained, or its data is lost."""
        try:
            state = State.of(
                (await self.mlflow.get("registered-models/get", name=self.name))["registered_model"]
            )
        except NotFound:
            return None
        # MLflow deletes an alias with its version, which is no instruction to return to the cold start.
        if state.champion == COLD_START and state.unrecorded and not await self._find(state.recorded):
            state.champion, state.deleted = state.recorded, True
        return state

    async def status(self) -> dict[str, str | None]:
        """The two aliases, and under `refused` the reason why workers are not serving the champion."""
        state = await self.state()
        return {
            "champion": state.champion,
            "challenger": state.challenger,
            "refused": await self.problem(state),
        }

    async def problem(self, state: State) -> str | None:
        """Why the champion cannot serve."""
        if state.champion == COLD_START:
            return None
        if champion := await self._find(state.champion):
            return champion.objection or champion.tags.get(REFUSED)
        return (
            f"Model {state.champion}, the champion, was deleted in MLflow, so the last good version serves. "
            "Run `talentloop models rollback`, or promote another version."
        )

    async def servable(self, state: State, *, refused: bool = False) -> AsyncIterator[Version | None]:
        """The champion, then the earlier ones, without those that are deleted or that the gate forbids.

        The first is the one to serve. None is version 0, which always comes. With `refused`, versions that a
        worker has refused come too, for a caller that will try to load them itself.
        """
        for number in reversed(state.lineage):
            if number == COLD_START:
                yield None
            elif version := await self._find(number):
                allowed = not version.objection or (number != state.champion and state.reason_for(number))
                if allowed and (refused or REFUSED not in version.tags):
                    yield version

    async def rollback_target(self, state: State) -> str | None:
        async for version in self.servable(state):
            if (number := version.version if version else COLD_START) != state.champion:
                return number
        return None

    async def tenants(self, since: int = 0) -> AsyncIterator[tuple[str, int, State]]:
        """Each tenant besides `default` that has versions, and when they last changed by MLflow's clock."""
        token = ""
        while True:
            found = await self.mlflow.get(
                "registered-models/search",
                filter=f"name LIKE '{self._prefix}%'",
                order_by="last_updated_timestamp DESC",
                max_results=_PAGE if since else 200,
                page_token=token,
            )
            for model in found.get("registered_models", []):
                if (at := int(model["last_updated_timestamp"])) < since:
                    return
                if model["name"].startswith(self._prefix):  # to LIKE, an underscore is any character
                    yield model["name"].removeprefix(self._prefix), at, State.of(model)
            if not (token := found.get("next_page_token", "")):
                return

    async def version(self, version: str) -> Version:
        if version.isascii() and version.isdigit() and len(version) < 10:
            with suppress(NotFound):
                found = await self.mlflow.get("model-versions/get", name=self.name, version=version)
                return Version.of(found["model_version"])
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
        versions = [Version.of(version) for version in found.get("model_versions", [])]
        aliases = {"champion": state.champion, "challenger": state.challenger}
        for version in versions:  # a search leaves the aliases out
            version.aliases = [alias for alias, holder in aliases.items() if holder == version.version]
        return versions

    async def metrics(self, version: Version) -> dict[str, float]:
        return mapped(
            (await self.mlflow.get("runs/get", run_id=version.run_id))["run"]["data"].get("metrics")
        )

    async def start_run(self, name: str) -> Run:
        """Call it only under the trainers' lock. A deleted experiment stays deleted, and a new one begins."""
        with suppress(NotFound):
            found = await self.mlflow.experiment(self.name)
            if found["lifecycle_stage"] == "deleted":
                await self._retire_experiment(found)
        return await self.mlflow.start_run(self.name, name)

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
        version = Version.of(made["model_version"])
        if passed:
            await self._point("challenger", version.version)
            await self._announce()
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
        """Each promotion of a version that failed the gate takes a reason. Promoting the champion records nothing."""
        reason = _checked(reason)
        async with self._moving():
            found = None if version == COLD_START else await self.version(version)
            state = await self._recorded_state()
            if found and not found.passed:
                if reason:
                    await self.tag(found.version, OVERRIDE, reason)
                elif found.objection or found.version != state.champion:
                    raise InvalidInput(
                        f"Model {found.version} failed the gate. {found.verdict} To serve it anyway, give a reason: "
                        f"`talentloop models promote {found.version} --reason WHY`."
                    )
            return await self._move(state, "promote", found.version if found else COLD_START, by, reason)

    async def rollback(self, *, by: str, reason: str | None = None, champion: str | None = None) -> Move:
        """Return to the champion before this one, unless `champion` is given and is no longer the champion."""
        reason = _checked(reason)
        async with self._moving():
            state = await self._recorded_state()
            if champion is not None and champion != state.champion:
                raise Conflict(
                    f"The champion is model {state.champion}, not model {champion[:40]}, so nothing was rolled "
                    "back. Look at the history: this rollback, or another change, has happened already."
                )
            if (target := await self.rollback_target(state)) is None:
                raise InvalidInput("Version 0 is serving, and there is nothing earlier to roll back to.")
            if target != COLD_START and (await self.version(target)).objection:
                await self.tag(target, OVERRIDE, state.reason_for(target))
            return await self._move(state, "rollback", target, by, reason)

    async def record_outside_move(self) -> State:
        """If the alias was moved in MLflow itself, put that on the record too."""
        async with self._moving():
            return await self._recorded_state()

    async def delete(self) -> None:
        """Removes every version, run and file. Safe to repeat."""
        with suppress(NotFound):
            await self.mlflow.delete("registered-models/delete", name=self.name)
        with suppress(NotFound):
            found = await self.mlflow.experiment(self.name)
            await self.mlflow.remove(found["artifact_location"])
            await self._retire_experiment(found, erasing=True)

    def _moving(self) -> AbstractAsyncContextManager[None]:
        return locked(self.mlflow, f"lock.{self.name}")

    async def _find(self, version: str) -> Version | None:
        with suppress(NotFound):
            return await self.version(version)
        return None

    async def _recorded_state(self) -> State:
        state = await self.state()
        if state.unrecorded:
            version = await self._find(state.champion)
            reason = version.tags.get(OVERRIDE, "")[:_REASON_CHARACTERS] if version else ""
            move = Move(
                at=datetime.now(UTC),
                action="promote",
                version=state.champion,
                previous=state.recorded,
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
        key = f"{MOVE_TAG}{len(state.moves) + 1:06}"
        await self.mlflow.post(
            "registered-models/set-tag", name=self.name, key=key, value=move.model_dump_json()
        )
        state.moves.append(move)
        if state.challenger == move.version:
            await self._point("challenger", COLD_START)
            state.challenger = None
        if (previous := await self._find(move.previous)) and OVERRIDE in previous.tags:
            await self.tag(previous.version, OVERRIDE, None)
        await self._announce()

    async def _announce(self) -> None:
        """Moving an alias leaves the model's time as it was, and `tenants` goes by that time."""
        await self.mlflow.patch(
            "registered-models/update", name=self.name, description="A talentloop ranker."
        )

    async def _point(self, alias: str, version: str) -> None:
        if version == COLD_START:
            await self.mlflow.delete("registered-models/alias", name=self.name, alias=alias)
        else:
            await self.mlflow.post("registered-models/alias", name=self.name, alias=alias, version=version)

    async def _retire_experiment(self, experiment: Mapping[str, str], *, erasing: bool = False) -> None:
        """MLflow keeps a deleted experiment's name taken, and renames only a live one."""
        named = {"experiment_id": experiment["experiment_id"]}
        if experiment["lifecycle_stage"] == "deleted":
            await self.mlflow.post("experiments/restore", **named)
        if erasing:  # a deleted run stays in MLflow's database, and its model card names recruiters
            await self.mlflow.remove_notes(experiment["experiment_id"])
        await self.mlflow.post("experiments/update", **named, new_name=f"deleted-{uuid4().hex}")
        await self.mlflow.post("experiments/delete", **named)


def _checked(reason: str | None) -> str | None:
    reason = (reason or "").strip() or None
    if reason and len(reason) > _REASON_CHARACTERS:
        raise InvalidInput(f"The reason has {len(reason)} characters; the most is {_REASON_CHARACTERS}.")
    return reason
