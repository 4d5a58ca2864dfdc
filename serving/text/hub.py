"""Turns a hub name or a Hugging Face folder into a flat ONNX folder in the cache, once for all processes.

Only configuration, ONNX and safetensors files are read: no pickle, and no code that came with a model.
"""

import hashlib
import json
import logging
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, get_args

from filelock import FileLock

from talentloop.infra.settings import Settings
from talentloop.infra.settings.text import Pooling, TextSettings
from talentloop.schemas.errors import InvalidInput, Unavailable
from talentloop.serving.text.folder import FORMAT, digest
from talentloop.serving.text.hub_base import conventions

Kind = Literal["embedder", "reranker"]
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(@[\w./-]+)?")
MAX_TOKENS = 512
_POOLINGS = {
    "mean": "mean_tokens",
    "cls": "cls_token",
    "max": "max_tokens",
    "weightedmean": "weightedmean_tokens",
}

log = logging.getLogger(__name__)


def prepared(name: str, kind: Kind, settings: Settings) -> Path:
    """A hub name stays at the revision first fetched, so a restart needs no network and changes no vector."""
    local = Path(name).expanduser()
    if not local.is_dir() and not HUB_NAME.fullmatch(name):
        raise InvalidInput(f"The model `{name}` is neither a folder nor a hub name such as `owner/name`.")
    text = settings.text
    options = (text.query_prefix, text.passage_prefix, text.pooling) if kind == "embedder" else ()
    files = sorted(local.resolve().rglob("*")) if local.is_dir() else []
    source = [(path, path.stat().st_size, path.stat().st_mtime_ns) for path in files if path.is_file()]
    target = settings.cache / "models" / f"{kind}-{_short(FORMAT, name, source, text.int8, options)}"
    if not target.is_dir():
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if not target.is_dir():
                _publish(name, kind, text, target)
    return target


def _publish(name: str, kind: Kind, text: TextSettings, target: Path) -> None:
    """The folder appears whole or not at all."""
    draft = target.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        _fill(name, kind, text, draft)
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _fill(name: str, kind: Kind, text: TextSettings, draft: Path) -> None:
    source = _fetch(name, ["*.json"])
    modules = _json(source / "modules.json") or []
    if foreign := [m["type"] for m in modules if not m["type"].startswith("sentence_transformers.")]:
        raise InvalidInput(
            f"`{name}` needs its own code ({foreign[0]}), which talentloop never runs. "
            "Serve it behind an embeddings endpoint and set `text.encoder_url`, or choose another model."
        )
    config = _json(source / "config.json") or {}
    if kind == "reranker" and any("Classification" not in head for head in config.get("architectures") or []):
        raise InvalidInput(
            f"`{name}` is no cross-encoder: it has no head that scores a pair of texts. "
            "Name one such as cross-encoder/ms-marco-MiniLM-L6-v2 in `text.reranker`."
        )
    kinds = {module["type"].rpartition(".")[2] for module in modules}
    use = conventions(f"{name} {config.get('_name_or_path')}", _stated(source, modules), text)
    # Published ONNX files stop at the token vectors, so a model with layers after pooling is exported.
    plain = kinds <= {"Transformer", "Pooling", "Normalize"} and use["pooling"] in get_args(Pooling)
    weights = _published(name) if plain and (source / "tokenizer.json").is_file() else []
    if weights:
        for path in [*weights, source / "tokenizer.json"]:
            shutil.copyfile(path, draft / path.name)
    else:
        weights = _export(name, kind, text.int8, use["pooling"], draft)
    if (source / "config.json").is_file():
        shutil.copyfile(source / "config.json", draft / "config.json")
    if kind == "embedder":
        use["special_tokens"] = "StaticEmbedding" not in kinds
        # From the source's weights: exports differ between machines in their bytes, not in their vectors.
        use["id"] = _short(digest(weights), sorted(use.items()))
        (draft / "embedder.json").write_text(json.dumps({"format": FORMAT} | use), encoding="utf-8")


def _stated(source: Path, modules: list[dict[str, str]]) -> dict[str, Any]:
    """How the model's sentence-transformers files say that it is to be used."""
    reading = _json(source / "sentence_bert_config.json") or {}
    limits = [
        reading.get("max_seq_length"),
        (_json(source / "tokenizer_config.json") or {}).get("model_max_length"),
        (_json(source / "config.json") or {}).get("max_position_embeddings"),
    ]
    stated = {
        "max_tokens": int(min([MAX_TOKENS, *filter(None, limits[:1] if limits[0] else limits)])),
        "lower_case": reading.get("do_lower_case", False),
        "include_prompt": True,
    }
    for module in modules:
        if module["type"].endswith(".Pooling") and (found := _json(source / module["path"] / "config.json")):
            on = [
                mode for mode in get_args(Pooling) if found.get(f"pooling_mode_{_POOLINGS.get(mode, mode)}")
            ]
            mode = found.get("pooling_mode") or on or "mean"
            stated["pooling"] = mode if isinstance(mode, str) else "+".join(mode)
            stated["include_prompt"] = found.get("include_prompt", True)
    general = _json(source / "config_sentence_transformers.json") or {}
    prompts = general.get("prompts") or {}
    for side, names in (("query", ["query"]), ("passage", ["document", "passage", "corpus"])):
        if given := [
            prompts[key] for key in [*names, general.get("default_prompt_name")] if prompts.get(key)
        ]:
            stated[f"{side}_prefix"] = given[0]
    return stated


def _published(name: str) -> list[Path]:
    """The model's own ONNX file, with any files of weights beside it."""
    source = _fetch(name, ["model.onnx*", "onnx/model.onnx*"])
    for folder in (source, source / "onnx"):
        if (folder / "model.onnx").is_file():
            return sorted(folder.glob("model.onnx*"))
    return []


def _export(name: str, kind: Kind, int8: bool, pooling: str, draft: Path) -> list[Path]:
    if not (find_spec("torch") and find_spec("sentence_transformers")):
        raise InvalidInput(
            f"`{name}` comes without usable ONNX files. Install talentloop with its `finetune` extra, which "
            "exports it once, or name a copy that has them."
        )
    source = _fetch(name, ["*.json", "*.safetensors", "*.txt", "*.model"])
    weights = sorted(source.rglob("*.safetensors"))
    pickled = {path.parent for path in source.rglob("pytorch_model*.bin")} - {path.parent for path in weights}
    if pickled or not weights:
        raise InvalidInput(
            f"`{name}` lacks ONNX or safetensors weights. Pickled weights can run code, so talentloop does "
            "not read them: convert them to safetensors, or choose another model."
        )
    log.warning("Exporting %s to ONNX. This happens once, and can take minutes.", name)
    # In a process of its own, so that a worker does not keep PyTorch in memory.
    program = [sys.executable, "-m", "talentloop.serving.text.hub_export"]
    done = subprocess.run(
        [*program, kind, source, draft, pooling, str(int8)], capture_output=True, text=True, check=False
    )
    if done.returncode:
        lines = done.stderr.strip().splitlines() or [f"the exporter ended with status {done.returncode}"]
        raise InvalidInput(f"Cannot export `{name}` to ONNX: {lines[-1]}")
    return weights


def _fetch(name: str, patterns: list[str]) -> Path:
    if (local := Path(name).expanduser()).is_dir():
        return local.resolve()
    from huggingface_hub import snapshot_download

    repository, _, revision = name.partition("@")
    try:
        return Path(snapshot_download(repository, revision=revision or None, allow_patterns=patterns))
    except Exception as error:  # the hub's client raises those of several libraries
        reason = str(error).strip().partition("\n")[0]
        raise Unavailable(
            f"`{name}` is no folder here, and the hub did not give it ({reason}). Check the name and the "
            "network, and set HF_TOKEN for a private model."
        ) from None


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.is_file() else None
    except ValueError as error:
        raise InvalidInput(f"{path} is not JSON ({error}). Download the model again.") from None


def _short(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
