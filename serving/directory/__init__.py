"""People by who they are, apart from ranking: lookups and duplicates."""
