"""`inspection --from LOG`: the next periods, played on worlds that are drawn from a log."""
