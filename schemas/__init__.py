"""Events, searches, decisions and topic names: data only."""
