"""The text models."""

from pydantic import Field

from talentloop.infra.settings.section import Section


class TextSettings(Section):
    encoder: str | None = Field(None, description="A hub name or a folder, in place of the shipped encoder.")
    reranker: str | None = Field(None, description="A hub name or a folder, in place of the shipped L2.")


class LlmSettings(Section):
    url: str | None = Field(None, description="An OpenAI-compatible endpoint. Without it no LLM is called.")
