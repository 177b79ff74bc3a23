"""Panels as lines of styled text. Pure functions of data and size, with no Textual in them."""
