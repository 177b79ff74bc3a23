"""Step 3: from a table of text to typed columns."""
