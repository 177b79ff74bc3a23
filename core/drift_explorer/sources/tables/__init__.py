"""Step 2: from plain files to one table of text."""
