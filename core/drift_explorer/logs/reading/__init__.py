"""From a file as people save it to clean arrays. Cells are read as text and converted here."""
