"""The one model of a comparison: readings, quantities and decisions. No files, flags or words."""
