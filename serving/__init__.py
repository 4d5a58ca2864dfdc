"""Everything on the path of a search."""
