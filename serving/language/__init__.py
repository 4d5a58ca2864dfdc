"""What text means: pure functions, with no client and no clock."""
