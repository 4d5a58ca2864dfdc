"""Redis, which holds only what can be rebuilt."""
