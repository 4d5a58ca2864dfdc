"""`python -m talentloop.retrain.reranker TAXONOMIES` trains the shipped reranker again."""

from pathlib import Path

from talentloop.retrain.encoder.command import run
from talentloop.retrain.reranker.recipe import train

if __name__ == "__main__":
    run(train, Path("build/reranker"), default_steps=1500)
