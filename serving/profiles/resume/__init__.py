"""Reads a résumé's text into fields: lines, then sections, then entries."""

VERSION = 1
"""Part of a search index's identity. Raise it whenever the same text may be read differently."""
