"""What there is to say of a file and its rows."""

from drift_explorer.cautions import Wording

FILES_SKIPPED = Wording("files_skipped", "Passed over, as no logs of this kind: {names}.")
ENCODING_GUESSED = Wording(
    "encoding_guessed", "Read {files}, which is a guess. If labels look wrong, give --encoding."
)
FAILED_RUNS = Wording(
    "failed_runs",
    "Left out {rows} whose {column} is {values}. To keep them, name {column} in --where.",
)
ROWS_LEFT_OUT = Wording("rows_left_out", "{file}: left out {rows} with no {columns} ({where}).")
VALUE_NOT_SEEN = Wording(
    "value_not_seen", "No row has {value} in {column}, which holds {values}. Check --{setting}."
)
CASE_MERGED = Wording(
    "case_merged", "{names}: near spellings count as one. --keep-case parts them."
)
ODD_LABEL = Wording(
    "odd_label",
    "{names} ({place}) counts as a label like any other. If it is none, drop it with --where.",
)
ODD_ROW = Wording(
    "odd_label",
    "{place}, {name}, is not the others' sum or mean, and counts like any other row. If it is a "
    "total, drop it with --where.",
)
NUMBERS_AS_DATES = Wording(
    "numbers_as_dates",
    "The numbers in {column} are read as dates, from {first} on. If they are none, give --dates "
    "none.",
)
CUT_LINE = Wording("cut_line", "Line {lines} was cut off, and is left out.")
