"""Step 1: from an Input to plain files."""
