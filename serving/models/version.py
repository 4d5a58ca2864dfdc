"""One model version, whole: encoder, fusion, L1, L2 and the blend."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray
from onnx import numpy_helper, parser
from pydantic import ValidationError

from talentloop.infra.settings import Settings
from talentloop.schemas.errors import InvalidInput, reasons
from talentloop.schemas.manifest import COLD_START, L1_FILE, MANIFEST_FILE, Blend, Manifest
from talentloop.serving.search.rank import fusion
from talentloop.serving.search.rank.features import FEATURES, attribute_of, load_plugins
from talentloop.serving.search.rank.fusion import Column
from talentloop.serving.text.cross_encoder import CrossEncoder
from talentloop.serving.text.encoder import Encoder
from talentloop.serving.text.load import load_encoder, load_reranker
from talentloop.serving.text.own_encoder import OwnEncoder
from talentloop.serving.text.runtime import InferenceSession, session

COLD_L2_SHARE = 0.12
"""Before any feedback, L2's weight as a share of the sum of L1's prior weights."""

INHERITED = "default:"
"""Goes before the number of a deployment's version where it serves a tenant, whose own versions count from 1."""

_TUNED_ENCODERS: WeakValueDictionary[str, OwnEncoder] = WeakValueDictionary()
"""By id: every tenant's version may carry a copy of the same one."""
_LINEAR = """
<ir_version: 9, opset_import: ["": 18]>
cold_start (float[rows, columns] features) => (float[rows] score) {
    unknown = IsNaN(features)
    filled = Where(unknown, missing, features)
    score = MatMul(filled, weights)
}
"""


class Refused(InvalidInput):
    """A version that must not serve."""

    code = "refused"


@dataclass(frozen=True)
class Model:
    version: str
    manifest: Manifest
    network: InferenceSession
    encoder: Encoder
    l2: CrossEncoder
    folder: Path | None = None

    @classmethod
    def cold_start(cls, settings: Settings) -> "Model":
        """What ranks before any feedback: RRF, and the features' prior weights as L1."""
        load_plugins()
        encoder, l2 = load_encoder(settings), load_reranker(settings)
        total = sum(max(feature.prior, 0) for feature in FEATURES.values())
        manifest = Manifest(
            features=dict.fromkeys(FEATURES, 0.0),
            blend=Blend(l2_weight=COLD_L2_SHARE * total, centre=total / 2, spread=total / 2),
            encoder=encoder.id,
            l2=l2.id,
        )
        return cls(COLD_START, manifest, session(cold_start_graph(), 1), encoder, l2)

    @classmethod
    def load(cls, version: str, folder: Path, settings: Settings) -> "Model":
        """Raises Refused unless the folder is intact and this build can compute all that it reads."""
        manifest = _verified(version, folder)
        load_plugins()
        undeclared = (name for name in manifest.features if name not in FEATURES)
        if lacking := [name for name in undeclared if not attribute_of(name, manifest.attributes)]:
            raise Refused(
                f"Model {version} reads the feature `{lacking[0]}`, which this build does not compute. "
                "Upgrade the workers or install the feature's package, or promote another version."
            )
        try:
            encoder = (
                _tuned_encoder(manifest.encoder, folder)
                if manifest.holds("encoder")
                else load_encoder(settings)
            )
            l2 = CrossEncoder(folder / "l2") if manifest.holds("l2") else load_reranker(settings)
            model = cls(version, manifest, session(folder / L1_FILE, 1), encoder, l2, folder)
            unknown = np.full(1, np.nan, np.float32)
            scores = model.l1(dict.fromkeys(manifest.features, unknown)) + model.fuse(*[unknown] * 4)
        except Exception as error:  # ONNX Runtime's errors have no common base
            raise Refused(f"Model {version} does not run ({error}). Promote another version.") from error
        if not np.isfinite(scores).all():
            raise Refused(f"Model {version} gives scores that are not numbers. Promote another version.")
        if encoder.id != manifest.encoder:
            raise Refused(
                f"Model {version} was trained with encoder {manifest.encoder}, and this deployment has "
                f"{encoder.id}. Restore `text.encoder`, or run `talentloop train` and promote the result."
            )
        return model

    @property
    def attributes(self) -> list[str]:
        return self.manifest.attributes

    def inherited(self) -> "Model":
        """The deployment's version, under the name that it has for a tenant."""
        return self if self.version == COLD_START else replace(self, version=INHERITED + self.version)

    def fuse(self, bm25: Column, bm25_rank: Column, cosine: Column, vector_rank: Column) -> Column:
        return fusion.fused(self.manifest.fusion, fusion.terms(bm25, bm25_rank, cosine, vector_rank))

    def l1(self, features: Mapping[str, Column]) -> Column:
        return self._score(self._matrix(features))

    def contributions(self, features: Mapping[str, Column]) -> dict[str, Column]:
        """What each feature adds to a typical person's score, which is under `baseline`. They sum to `l1`.

        Costs two scorings per feature, so pass only the rows that will be shown.
        """
        rows = self._matrix(features)
        typical = np.array(list(self.manifest.features.values()), np.float32)
        count = len(typical)
        # Shapley values over two orders: features take their real values first to last, and last to first.
        steps = np.tri(count + 1, count, -1, dtype=bool)
        walks = np.where(np.stack([steps, ~steps])[:, :, None, :], rows, typical)
        forward, backward = self._score(walks.reshape(-1, count)).reshape(2, count + 1, len(rows))
        shares = (np.diff(forward, axis=0) - np.diff(backward, axis=0)) / 2
        return dict(zip(self.manifest.features, shares, strict=True)) | {"baseline": forward[0]}

    def blend(self, l1: Column, l2: Column) -> Column:
        """The final score, in [0, 1]. L2 only adds, so rows without it (NaN) stay below L1's finalists."""
        blend = self.manifest.blend
        odds = (l1.astype(np.float64) + blend.l2_weight * np.nan_to_num(l2) - blend.centre) / blend.spread
        # Slower to saturate than a sigmoid, which would turn the best scores into ties.
        return np.asarray((1 + odds / np.sqrt(1 + odds**2)) / 2, np.float32)

    def _matrix(self, features: Mapping[str, Column]) -> NDArray[np.float32]:
        return np.stack([features[name] for name in self.manifest.features], axis=1, dtype=np.float32)

    def _score(self, rows: NDArray[np.float32]) -> Column:
        if not len(rows):
            return np.empty(0, np.float32)
        scores: Column = self.network.run(None, {"features": rows})[0]
        return scores


def _tuned_encoder(encoder_id: str, folder: Path) -> OwnEncoder:
    encoder = _TUNED_ENCODERS.get(encoder_id) or OwnEncoder(folder / "encoder")
    return _TUNED_ENCODERS.setdefault(encoder.id, encoder)


def cold_start_graph() -> bytes:
    model = parser.parse_model(_LINEAR)
    for name, values in (
        ("weights", [feature.prior for feature in FEATURES.values()]),
        ("missing", [feature.missing for feature in FEATURES.values()]),
    ):
        model.graph.initializer.append(numpy_helper.from_array(np.array(values, np.float32), name))
    return bytes(model.SerializeToString())


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_manifest(version: str, folder: Path) -> Manifest:
    try:
        return Manifest.model_validate_json((folder / MANIFEST_FILE).read_bytes())
    except (OSError, ValidationError) as error:
        why = reasons(error) if isinstance(error, ValidationError) else error.strerror
        raise Refused(
            f"Model {version} has no manifest that this build can read ({why}). "
            "Upgrade the workers, or promote another version."
        ) from None


def _verified(version: str, folder: Path) -> Manifest:
    manifest = read_manifest(version, folder)
    for name in {L1_FILE, *manifest.files}:
        if not (folder / name).is_file() or sha256(folder / name) != manifest.files.get(name):
            raise corrupt(version, name)
    return manifest


def corrupt(version: str, name: str) -> Refused:
    return Refused(
        f"Model {version} is corrupt: {name} is missing, or is not the file that was registered. "
        "Promote another version, or train again."
    )
