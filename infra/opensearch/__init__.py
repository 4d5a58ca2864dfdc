"""OpenSearch: the client, and the indexes that searches read."""
