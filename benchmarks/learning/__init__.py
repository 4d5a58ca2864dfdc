"""What learning from feedback gains, with simulated recruiters. See docs/learning-studies.md."""
