"""Judging a version: metrics, the gate, live trials and the report."""
