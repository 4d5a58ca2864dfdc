"""What every long-running role needs: logs, metrics, loops and signals."""
