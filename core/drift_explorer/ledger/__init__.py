"""The file of readings that `Ledger` and `track` write."""
