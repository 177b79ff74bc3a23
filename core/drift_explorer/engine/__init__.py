"""Settings → blocks of runs → running summary → Result."""
