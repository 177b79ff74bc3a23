"""Two Results side by side."""
