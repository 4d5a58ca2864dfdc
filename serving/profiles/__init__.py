"""From a profile to what a search index holds of it."""
