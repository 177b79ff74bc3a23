"""Widgets take data from above, and post messages upward."""
