"""Presentation: pages, evidence, facets, cursors and the decision log."""
