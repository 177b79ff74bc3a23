"""What to show of a Result. The app and every report draw the same panels."""
