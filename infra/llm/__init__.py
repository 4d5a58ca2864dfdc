"""OpenAI-compatible endpoints, and a cache of their answers."""
