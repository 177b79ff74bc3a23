"""`versus`: several plans on one test set."""
