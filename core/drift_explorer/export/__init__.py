"""A Result as a file, and back."""
