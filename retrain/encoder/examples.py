"""Feedback in the form that both text models are tuned on. Importing this needs no PyTorch."""

import random
from collections.abc import Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

MAX_NEGATIVES = 7
BATCH = 32
Text = TypeVar("Text")
"""A title for the encoder, and phrases for L2."""


class Example(NamedTuple, Generic[Text]):
    """Texts of people who were wanted for the query, and of people shown beside them who were not."""

    query: Text
    positives: list[Text]
    negatives: list[Text]


Contest = tuple[Text, list[Text]]
"""A query and some texts, of which the first should win."""


def contests(
    examples: Sequence[Example[Text]], epochs: int, max_steps: int, seed: int
) -> Iterator[list[Contest[Text]]]:
    """Shuffled batches. A text on both sides of an example teaches nothing, so it is no negative."""
    rng = random.Random(seed)
    usable = [
        (query, positive, rivals)
        for query, positives, negatives in examples
        if (rivals := [text for text in dict.fromkeys(negatives) if text not in positives])
        for positive in positives
    ]
    order = [one for _ in range(epochs) for one in rng.sample(usable, min(len(usable), max_steps * BATCH))]
    for start in range(0, min(len(order), max_steps * BATCH), BATCH):
        yield [
            (query, [positive, *rng.sample(rivals, min(len(rivals), MAX_NEGATIVES))])
            for query, positive, rivals in order[start : start + BATCH]
        ]
