"""Saved searches, checked against each new or changed profile."""
