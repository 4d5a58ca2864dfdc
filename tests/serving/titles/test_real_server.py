"""Against llama.cpp's server. So small a model shows that the protocol works, and nothing about quality."""

import asyncio
import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import aclosing, closing, contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from talentloop.infra.llm.cache import FileAnswers
from talentloop.infra.settings import Settings
from talentloop.infra.settings.text import LlmSettings, TextSettings
from talentloop.serving.llm.titles import Llm
from talentloop.serving.text.endpoint import EndpointEncoder

pytestmark = pytest.mark.long
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def program():
    if found := shutil.which("llama-server"):
        return found
    import rattler

    async def install():
        packages = await rattler.solve(
            ["conda-forge"], ["llama.cpp * cpu*"], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(packages, prefix, show_progress=False)

    prefix = Settings().cache / "llama.cpp"
    if not (prefix / "bin/llama-server").exists():
        asyncio.run(install())
    return prefix / "bin/llama-server"


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    """The model's safetensors as a GGUF file."""
    import gguf
    from huggingface_hub import snapshot_download
    from safetensors.torch import load_file

    source = Path(snapshot_download(MODEL, allow_patterns=["*.json", "*.safetensors"]))
    config, tokenizer, chat = (
        json.loads((source / f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    path = tmp_path_factory.mktemp("model") / "model.gguf"
    file = gguf.GGUFWriter(path, "llama")
    file.add_context_length(config["max_position_embeddings"])
    file.add_embedding_length(config["hidden_size"])
    file.add_block_count(config["num_hidden_layers"])
    file.add_feed_forward_length(config["intermediate_size"])
    file.add_head_count(config["num_attention_heads"])
    file.add_head_count_kv(config["num_key_value_heads"])
    file.add_layer_norm_rms_eps(config["rms_norm_eps"])
    file.add_rope_freq_base(config["rope_theta"])

    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    file.add_tokenizer_model("gpt2")
    file.add_tokenizer_pre("smollm")
    file.add_token_list(tokens)
    file.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    file.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    file.add_bos_token_id(config["bos_token_id"])
    file.add_eos_token_id(config["eos_token_id"])
    file.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head = config["hidden_size"] // config["num_attention_heads"]
    for name, tensor in load_file(source / "model.safetensors").items():
        values = tensor.float().numpy()
        if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates neighbouring pairs, not halves
            values = values.reshape(-1, 2, head // 2, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if values.ndim == 2 else gguf.GGMLQuantizationType.F32
        file.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(values, kind), raw_dtype=kind)
    file.write_header_to_file()
    file.write_kv_data_to_file()
    file.write_tensors_to_file()
    file.close()
    return path


@contextmanager
def serving(program, weights, *flags):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "-m", weights, "--host", "127.0.0.1", "--port", str(port), "-t", "1", "-c", "2048"]
    with subprocess.Popen(
        [*command, "-np", "1", *flags], env=os.environ | {"OMP_NUM_THREADS": "1"}
    ) as server:
        try:
            while True:
                assert server.poll() is None, "llama-server did not start"
                with suppress(httpx.TransportError):
                    if httpx.get(f"http://127.0.0.1:{port}/health").is_success:
                        break
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


async def test_a_real_model_describes_and_grades(program, weights, tmp_path):
    with serving(program, weights) as url, closing(FileAnswers(tmp_path / "answers")) as answers:
        settings = LlmSettings(url=url, model=MODEL, concurrency=1, timeout_s=200, max_tokens=400)
        async with aclosing(Llm(settings, answers)) as llm:
            found = await llm.describe(["chef", "nurse", "welder"])
            described = [job for job in found.values() if job.summary]
            assert len(described) >= 2, llm.problem
            grades = await llm.grade(described[0], described[:2])
            assert ((grades >= 0) & (grades <= 1)).all(), llm.problem


def test_a_real_embeddings_endpoint_gives_each_text_its_own_vector(program, weights):
    with serving(program, weights, "--embeddings", "--pooling", "mean") as url:
        encoder = EndpointEncoder(TextSettings(encoder=MODEL, encoder_url=url, encoder_timeout_s=200))
        together, alone = encoder.passages(["chef", "intensive care nurse"]), encoder.passages(["chef"])[0]
    assert together[0] @ alone > 0.99 > together[1] @ alone
