"""The one model of a comparison: readings, quantities and decisions. No files, flags or words.

`Scores` are a plan's rows, a `Reading` is their mean, a `Quantity` adds readings up and knows its
error, a `Lead` is one plan minus another, and a `Comparison` gives a `Decision`.
"""
