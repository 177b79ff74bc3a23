"""What each tab knows, as plain objects. Nothing here imports Textual."""
