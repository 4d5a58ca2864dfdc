"""One adapter per outside system, the settings, and the local deployment."""
