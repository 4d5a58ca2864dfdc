"""What came of past searches, as a search reads it. `streams.outcomes` writes it."""
