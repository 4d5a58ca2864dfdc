"""The text models, and the optional LLM that describes and reranks job titles."""

from typing import Literal, Self

from pydantic import Field, SecretStr, model_validator

from talentloop.infra.settings.section import Section

Pooling = Literal["mean", "cls", "max", "lasttoken", "weightedmean"]
URL = r"^https?://[^\s/]+(/\S*)?$"


class TextSettings(Section):
    encoder: str | None = Field(
        None,
        description="In place of the shipped encoder: a hub name (`owner/name` or `owner/name@revision`), "
        "a folder or, with `encoder_url`, the model's name there.",
    )
    encoder_url: str | None = Field(
        None, pattern=URL, description="An OpenAI-compatible embeddings endpoint, up to `/v1`."
    )
    encoder_key: SecretStr | None = Field(None, description="The API key of `encoder_url`.")
    encoder_timeout_s: float = Field(30, gt=0, description="For one request to `encoder_url`.")
    query_prefix: str | None = Field(None, description="Put before queries, in place of the model's own.")
    passage_prefix: str | None = Field(None, description="Put before profiles, in place of the model's own.")
    pooling: Pooling | None = Field(None, description="For a hub encoder that does not state its own.")
    reranker: str | None = Field(None, description="A hub name or a folder, in place of the shipped L2.")
    int8: bool = Field(True, description="Quantise an exported model, if its outputs stay the same.")
    threads: int = Field(1, ge=1, le=256, description="Threads that one call of a text model uses.")

    @model_validator(mode="after")
    def _endpoint_has_a_model(self) -> Self:
        if self.encoder_url and not self.encoder:
            raise ValueError("`encoder_url` is set, so `encoder` must name the model to ask for there")
        return self


class LlmSettings(Section):
    url: str | None = Field(
        None,
        pattern=URL,
        description="An OpenAI-compatible endpoint, up to `/v1`. Without it no LLM is called.",
    )
    model: str | None = Field(None, description="The model's name at the endpoint.")
    key: SecretStr | None = Field(None, description="The endpoint's API key.")
    timeout_s: float = Field(60, gt=0, description="For one request.")
    attempts: int = Field(4, ge=1, le=20, description="Tries of a request that no search is waiting for.")
    concurrency: int = Field(8, ge=1, le=256, description="Requests that one process makes at once.")
    max_tokens: int = Field(
        1024, ge=16, description="The longest answer. Raise it for a model that reasons before it answers."
    )
    deadline_ms: float = Field(1500, ge=0, description="How long a live search waits for each LLM step.")
    alpha: float = Field(
        0.4, ge=0, le=1, description="How descriptions are matched: 0 by vector alone, 1 by keywords alone."
    )
    rerank: int = Field(100, ge=0, le=1000, description="Titles that the LLM reranks in `titles match`.")
    rerank_live: int = Field(20, ge=0, le=100, description="People that the LLM reranks in a live search.")
    rerank_weight: float = Field(0.5, ge=0, le=1, description="The share of the LLM's score in a reranking.")

    @model_validator(mode="after")
    def _endpoint_has_a_model(self) -> Self:
        if self.url and not self.model:
            raise ValueError("`url` is set, so `model` must name the model to ask for there")
        return self
