"""L2's network: a transformer over the phrases of the query and of the person together."""

import torch
from torch import Tensor, nn

from talentloop.serving.text.phrases import PERSON_PHRASES, QUERY_PHRASES, ROLES

WIDTH = 64
HEADS = 4
LAYERS = 2


class Layer(nn.Module):  # type: ignore[misc]
    """Self-attention in which the likeness of two phrases also draws attention."""

    def __init__(self) -> None:
        super().__init__()
        self.attend = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH))
        self.likeness = nn.Parameter(torch.linspace(0, 6, HEADS)[:, None, None])
        self.merge = nn.Linear(WIDTH, WIDTH)
        self.think = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH)
        )

    def forward(self, tokens: Tensor, cosines: Tensor, absent: Tensor) -> Tensor:
        size = QUERY_PHRASES + PERSON_PHRASES
        asks, keys, values = self.attend(tokens).view(-1, size, 3, HEADS, WIDTH // HEADS).unbind(2)
        scores = asks.transpose(1, 2) @ keys.permute(0, 2, 3, 1) * (WIDTH // HEADS) ** -0.5
        weights = (scores + self.likeness * cosines[:, None] + absent).softmax(-1)
        tokens = tokens + self.merge((weights @ values.transpose(1, 2)).transpose(1, 2).flatten(2))
        result: Tensor = tokens + self.think(tokens)
        return result


class PairNetwork(nn.Module):  # type: ignore[misc]
    """The likeness of the two headlines, in meaning and in words, corrected by what the rest of the pair says."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.content = nn.Linear(dim, WIDTH, bias=False)
        self.roles = nn.Embedding(2 * ROLES, WIDTH)
        self.cosines = nn.Linear(5, WIDTH)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.out = nn.Linear(2 * WIDTH, 1)
        self.headline = nn.Linear(2, 1)
        for zero in (self.content.weight, self.out.weight, self.out.bias):
            nn.init.zeros_(zero)
        nn.init.constant_(self.headline.weight, 3.0)
        nn.init.constant_(self.headline.bias, -3.5)

    def forward(
        self, query: Tensor, query_roles: Tensor, profile: Tensor, profile_roles: Tensor, explained: Tensor
    ) -> Tensor:
        """One logit a pair. A single query is paired with every profile."""
        pairs = profile.shape[0]
        vectors = torch.cat([query.expand(pairs, -1, -1), profile], dim=1)
        roles = torch.cat([query_roles.expand(pairs, -1), profile_roles + ROLES], dim=1)
        absent = -1e4 * ((roles == 0) | (roles == ROLES)).float()[:, None, None, :]
        cosines = vectors @ vectors.transpose(1, 2)
        with_query, with_profile = cosines[..., :QUERY_PHRASES], cosines[..., QUERY_PHRASES:]
        summary = [with_query[..., 0], with_profile[..., 0], with_query.amax(-1), with_profile.amax(-1)]
        summary.append(explained.expand(-1, QUERY_PHRASES + PERSON_PHRASES))
        tokens = self.content(vectors) + self.roles(roles) + self.cosines(4 * torch.stack(summary, dim=-1))
        for layer in self.layers:
            tokens = layer(tokens, cosines, absent)
        headlines = torch.cat([tokens[:, 0], tokens[:, QUERY_PHRASES]], dim=1)
        logits: Tensor = self.headline(torch.cat([with_profile[:, 0, :1], explained], dim=1)) + self.out(
            headlines
        )
        return logits
