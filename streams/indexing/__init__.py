"""Keeps the search indexes in step with the profile store."""
