"""Candidates from files: `reading` turns files into events, and `sending` gets them into search."""
