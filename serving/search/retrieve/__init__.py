"""Retrieval: the people who pass the hard filters and are worth ranking."""
