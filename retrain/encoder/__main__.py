"""`python -m talentloop.retrain.encoder TAXONOMIES` trains the shipped encoder again."""

from pathlib import Path

from talentloop.retrain.encoder.command import run
from talentloop.retrain.encoder.recipe import train

if __name__ == "__main__":
    run(train, Path("build/encoder"), default_steps=4000)
