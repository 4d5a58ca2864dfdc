"""Generated people and jobs, and simulated recruiters. Nothing here is about a real person."""
