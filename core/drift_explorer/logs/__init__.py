"""The instruments: the studies' measurements, applied to a user's own log."""
