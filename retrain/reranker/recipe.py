"""Distil the teacher's judgement of invented pairs into L2."""

import logging
import random
from pathlib import Path

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from talentloop.retrain.encoder import sources
from talentloop.retrain.encoder.targets import Mix, Targets
from talentloop.retrain.encoder.teachers import ENGLISH, Teacher
from talentloop.retrain.reranker import files
from talentloop.retrain.reranker.network import PairNetwork
from talentloop.retrain.reranker.people import World, relevance
from talentloop.serving.search.rank.l2_input import WORDING_SHARE
from talentloop.serving.text.cross_encoder import phrase_encoder

log = logging.getLogger(__name__)

QUERIES = 16
PEOPLE = 8
RATE = 2e-3


def train(taxonomies: Path, out: Path, cache: Path, steps: int, seed: int) -> None:
    """Train from scratch, on top of the shipped encoder."""
    torch.manual_seed(seed)
    rng = random.Random(seed)
    occupations = sources.occupations(taxonomies)
    world = World(occupations, Targets(occupations, Teacher(ENGLISH, cache), Mix()), rng)
    network = PairNetwork(phrase_encoder().dim)
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=0.05, fused=True)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = RATE * min((step + 1) / 30, 1 - step / steps)
        pairs = []
        for _ in range(QUERIES):
            occupation, language = world.occupation(), world.language()
            query = world.query(occupation, language if rng.random() < 0.8 else world.language())
            pairs += [(query, world.person(world.relative(occupation), language)) for _ in range(PEOPLE)]
        inputs = files.tensors([query.phrases for query, _ in pairs], [person.phrases for _, person in pairs])
        wanted = torch.tensor([relevance(query, person) for query, person in pairs])
        wanted *= 1 - WORDING_SHARE + WORDING_SHARE * inputs["explained"][:, 0]
        logits = network(**inputs)[:, 0]
        binary_cross_entropy_with_logits(logits, wanted).backward()
        optimiser.step()
        optimiser.zero_grad()
        if step % 200 == 0:
            log.info(
                "step %d of %d: mean error %.3f", step, steps, (logits.sigmoid() - wanted).abs().mean().item()
            )
    files.save(network, out)
