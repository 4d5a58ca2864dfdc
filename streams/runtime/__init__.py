"""What runs every agent: Faust, the runner and the watchdog."""
