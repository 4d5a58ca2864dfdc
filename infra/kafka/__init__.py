"""Kafka: topics and lag, publishing, decoding and dead letters."""
