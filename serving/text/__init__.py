"""Text models: the bi-encoder behind retrieval and title scores, and the cross-encoder behind L2."""
