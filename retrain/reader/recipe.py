"""From word lists to the tagger's weights."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import deepcopy
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from talentloop.retrain.reader import material
from talentloop.retrain.reader.examples import Example, example
from talentloop.retrain.reader.network import Network
from talentloop.retrain.reader.resumes import Resume, Writer
from talentloop.serving.profiles.resume import tokens
from talentloop.serving.profiles.resume.tagger import Encoder

BATCH = 12
RATE = 0.005
TABLE_RATE = 0.15
MOST_FEATURES = 70_000
SAMPLE = 7_000
"""Résumés from which the features are chosen."""
HIDDEN = (0.12, 0.05, 0.05, 0.12, 0, 0.08)
"""How often each of a token's features is hidden, so that the network does not lean on words that it knows."""

log = logging.getLogger(__name__)


def train(lists: dict[str, material.Lists], out: Path, count: int, seed: int = 0) -> None:
    """Learns from `count` generated résumés, counting repeats."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    write, classes = Writer(lists, seed), material.word_classes(lists)
    features = _features([write() for _ in range(min(SAMPLE, count))], classes)
    network, steps = Network(len(features)), count // BATCH
    layers = [weights for weights in network.parameters() if weights.requires_grad]
    adam = torch.optim.Adam(layers, betas=(0.9, 0.99), fused=True)
    squares, losses = torch.full((len(features),), 1e-3), []
    for step, batch in enumerate(islice(_batches(write, Encoder(features, classes), seed), steps)):
        pace = min((step + 1) / 50, 1, 1.5 * (1.005 - step / steps))
        used, rows = torch.from_numpy(np.concatenate([one.rows for one in batch])).unique(return_inverse=True)
        vectors = network.table[used].requires_grad_()
        loss = _loss(network, functional.embedding_bag(rows, vectors, mode="sum"), batch)
        adam.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(layers, 300)
        adam.param_groups[0]["lr"] = RATE * pace
        adam.step()
        # A feature is seen too seldom for Adam, and takes Adagrad's steps. The unknown one stays zero.
        assert vectors.grad is not None
        gradient = vectors.grad * (used > 0)[:, None]
        squares[used] += gradient.square().mean(1)
        network.table[used] -= TABLE_RATE * pace * gradient / squares[used].sqrt()[:, None]
        losses.append(loss.item() / BATCH)
        if (step + 1) % 500 == 0:
            log.info("%d résumés: a loss of %.2f each", (step + 1) * BATCH, np.mean(losses[-500:]))
            _save(network, features, classes, out)
    _save(network, features, classes, out)


def _save(network: Network, features: list[str], classes: dict[str, int], out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    deepcopy(network).export(out / "model.onnx")
    words = defaultdict(list)
    for word, bits in classes.items():
        words[bits].append(word)
    vocabulary = {
        "features": features,
        "classes": {bits: " ".join(some) for bits, some in sorted(words.items())},
    }
    (out / "vocabulary.json").write_text(json.dumps(vocabulary, ensure_ascii=False), encoding="utf-8")


def _loss(network: Network, x: Tensor, batch: list[Example]) -> Tensor:
    _, counts, of_lines, of_tokens = (
        torch.from_numpy(np.concatenate(parts)) for parts in zip(*batch, strict=True)
    )
    resumes = torch.repeat_interleave(torch.tensor([len(one.counts) for one in batch]))
    owners = torch.repeat_interleave(counts)
    line_scores, chosen, token_scores = network.read(x, counts, owners, resumes, of_lines[:, 1] == 1)
    wanted = of_tokens[chosen[owners]]
    words = wanted[:, 0] >= 0
    return 1.5 * _log_loss(line_scores, of_lines) + _log_loss(token_scores[words], wanted[words])


def _log_loss(scores: Tensor, wanted: Tensor) -> Tensor:
    """Of one choice among classes, and then some yes-or-no answers."""
    classes = scores.shape[1] - wanted.shape[1] + 1
    choice = functional.cross_entropy(scores[:, :classes], wanted[:, 0].long(), reduction="sum")
    answers = functional.binary_cross_entropy_with_logits(
        scores[:, classes:], wanted[:, 1:].float(), reduction="sum"
    )
    return choice + 2 * answers


def _batches(write: Writer, encode: Encoder, seed: int) -> Iterator[list[Example]]:
    """Résumés of like length go together, since an LSTM pads them to the longest."""
    random, numbers = Random(seed), np.random.default_rng(seed)
    known = list(tokens.headings().items())
    hints = [dict(random.sample(known, int(share * len(known)))) for share in [1] * 12 + [0.75] * 7 + [0]]
    met: list[Example] = []
    while True:
        # Generating costs half as much as learning, so each résumé serves twice.
        examples = [met.pop(random.randrange(len(met))) for _ in range(5 * BATCH // 2) if len(met) > 4_000]
        while len(examples) < 5 * BATCH:
            resume = write()
            if lines := tokens.lines_of(resume.text, random.choice(hints)):
                met.append(example(resume, lines, encode))
                examples.append(met[-1])
        examples = [_hidden(one, numbers) for one in examples]
        examples.sort(key=lambda one: int(one.counts @ one.of_lines[:, 1]))
        yield from (examples[at * BATCH : (at + 1) * BATCH] for at in random.sample(range(5), 5))


def _features(resumes: list[Resume], classes: dict[str, int]) -> list[str]:
    """The commonest, after the empty one that stands for all others."""
    lines = [line for resume in resumes for line in tokens.lines_of(resume.text)]
    counts = Counter(
        {
            feature: len(lines)
            for look in {one.look for one in lines}
            for feature in tokens.features_of_line(look)
        }
    )
    for token, times in Counter(token for line in lines for token in line.tokens).items():
        counts.update(dict.fromkeys(tokens.features_of(token, classes), times))
    commonest = sorted(counts, key=lambda feature: (-counts[feature], feature))[:MOST_FEATURES]
    return ["", *(feature for feature in commonest if feature and counts[feature] > 2)]


def _hidden(one: Example, numbers: np.random.Generator) -> Example:
    hide = numbers.random(one.rows.shape, np.float32) < HIDDEN
    # A short word, a digit or a mark has little but itself.
    hide[one.rows[:, 3] == 0] &= numbers.random() < 0.25
    hide[one.of_tokens[:, 0] < 0] = False
    return one._replace(rows=np.where(hide, 0, one.rows))
