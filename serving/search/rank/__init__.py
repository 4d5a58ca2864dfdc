"""Ranking: fusion, L1's features, L2's input and exploration."""
