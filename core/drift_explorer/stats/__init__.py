"""The arithmetic that the studies and the instruments share."""
