"""What each tab knows, as plain objects. Nothing here imports Textual.

`Inquiry` has a tab's settings and the run in flight, `Tab` the cell, page and moment in sight, and
`Before` the result that a ghost shows.
"""
