"""What learning from feedback and from history gains. See docs/learning-studies.md."""
