import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from talentloop.infra.settings import Settings
from talentloop.schemas.errors import InvalidInput
from talentloop.serving.text.encoder import unit
from talentloop.serving.text.load import encoder_folder, load_encoder, load_reranker

WORDS = ["?", "find", "head", "cook"]
TEXTS = ["Head Chef", "registered nurse in intensive care", "", "welder"]


@pytest.fixture
def using(tmp_path):
    return lambda **text: Settings(cache=tmp_path / "cache", text=text)


@pytest.fixture
def folder(tmp_path):
    """A model whose token vectors are one-hot, so that a text's vector shows which tokens were pooled."""
    path = tmp_path / "model"
    (path / "onnx").mkdir(parents=True)
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(path / "tokenizer.json"))
    model = onnx.parser.parse_model("""<ir_version: 9, opset_import: ["": 18]>
        lookup (int64[rows, tokens] input_ids) => (float[rows, tokens, 4] hidden)
        <float[4, 4] table = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}>
        { hidden = Gather(table, input_ids) }""")
    onnx.save(model, path / "onnx/model.onnx")
    return path


def configure(folder, pooling, kind="sentence_transformers.models.Pooling"):
    (folder / "pool").mkdir(exist_ok=True)
    (folder / "modules.json").write_text(json.dumps([{"type": kind, "path": "pool"}]))
    (folder / "pool/config.json").write_text(json.dumps(pooling))
    (folder / "config_sentence_transformers.json").write_text('{"prompts": {"query": "find "}}')


@pytest.mark.parametrize(
    ("pooling", "as_query", "as_profile"),
    [
        ({"pooling_mode_mean_tokens": True}, [0, 1, 1, 1], [0, 0, 1, 1]),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, [0, 1, 0, 0], [0, 0, 1, 0]),
        ({"pooling_mode": "lasttoken"}, [0, 0, 0, 1], [0, 0, 0, 1]),
        ({"pooling_mode": "weightedmean"}, [0, 1, 2, 3], [0, 0, 1, 2]),
    ],
)
def test_a_model_is_run_with_its_own_pooling_and_prefixes(using, folder, pooling, as_query, as_profile):
    configure(folder, pooling)
    encoder = load_encoder(using(encoder=str(folder)))
    found = [encoder.titles(["cook", "head cook"], query=query)[1] for query in (True, False)]
    np.testing.assert_allclose(found, unit(np.array([as_query, as_profile])), atol=1e-6)


def test_other_prefixes_make_another_vector_space(using, folder):
    plain, prefixed = (load_encoder(using(encoder=str(folder), passage_prefix=p)) for p in ("", "find "))
    assert plain.id != prefixed.id


def test_workers_that_start_together_share_one_whole_folder(using, folder):
    with ThreadPoolExecutor(4) as workers:
        (found,) = set(workers.map(encoder_folder, [using(encoder=str(folder))] * 4))
    assert {path.name for path in found.iterdir()} == {"embedder.json", "model.onnx", "tokenizer.json"}


def test_a_model_with_its_own_code_or_pickled_weights_is_refused_and_leaves_nothing(using, folder, tmp_path):
    (folder / "onnx/model.onnx").rename(folder / "pytorch_model.bin")
    with pytest.raises(InvalidInput, match=r"Pickled|`finetune` extra"):
        load_encoder(using(encoder=str(folder)))
    configure(folder, {}, kind="modeling_custom.Pooling")
    with pytest.raises(InvalidInput, match="its own code"):
        load_encoder(using(encoder=str(folder)))
    assert not [path for path in (tmp_path / "cache/models").iterdir() if path.is_dir()]


def test_a_wrong_name_or_kind_of_model_is_named(using, folder):
    with pytest.raises(InvalidInput, match="neither a folder nor a hub name"):
        load_encoder(using(encoder="/no/such/folder"))
    (folder / "config.json").write_text('{"architectures": ["BertModel"]}')
    with pytest.raises(InvalidInput, match="no cross-encoder"):
        load_reranker(using(reranker=str(folder)))


@pytest.mark.long
def test_an_exported_embedder_agrees_with_sentence_transformers_whatever_the_batch(using):
    from sentence_transformers import SentenceTransformer

    name = "intfloat/e5-small-v2"
    encoder = load_encoder(using(encoder=name))
    found = encoder.passages(TEXTS, query=True)
    expected = SentenceTransformer(name).encode(TEXTS, prompt="query: ", normalize_embeddings=True)
    assert (found * expected).sum(axis=1) == pytest.approx([1, 1, 0, 1], abs=0.003)
    np.testing.assert_allclose(encoder.passages([TEXTS[0], "Sous Chef"], query=True)[0], found[0], atol=1e-5)


@pytest.mark.long
@pytest.mark.parametrize("static", [False, True])
def test_dense_layers_and_static_models_are_exported_whole(using, tmp_path, static):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules

    first = modules.Transformer(
        "sentence-transformers/all-MiniLM-L6-v2", config_kwargs={"num_hidden_layers": 1}
    )
    layers = [first, modules.Pooling(384, ("cls", "mean"), include_prompt=False), modules.Dense(768, 32)]
    if static:
        layers = [modules.StaticEmbedding(first.tokenizer, embedding_dim=32)]
    model = SentenceTransformer(modules=layers, prompts={"query": "wanted job: "})
    model.save(str(tmp_path / "model"), create_model_card=False)
    found = load_encoder(using(encoder=str(tmp_path / "model"), int8=False)).titles(TEXTS, query=True)
    expected = model.encode_query(TEXTS, normalize_embeddings=True)
    assert (found * expected).sum(axis=1) == pytest.approx([1, 1, 0, 1], abs=1e-4)


@pytest.mark.long
def test_an_exported_cross_encoder_agrees_with_sentence_transformers(using):
    import torch
    from sentence_transformers import CrossEncoder

    name, digests = "cross-encoder/ms-marco-MiniLM-L6-v2", ["registered nurse; intensive care", "welder"]
    expected = CrossEncoder(name).predict([("nurse", d) for d in digests], activation_fn=torch.nn.Sigmoid())
    assert load_reranker(using(reranker=name)).score("nurse", digests) == pytest.approx(expected, abs=0.05)
