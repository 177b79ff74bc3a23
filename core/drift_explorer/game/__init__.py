"""Your turn: the inspection study as a game, with the user in the place of a rule."""
