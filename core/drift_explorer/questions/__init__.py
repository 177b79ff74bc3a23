"""The instruments. Each asks one question of a log, and none imports another."""
