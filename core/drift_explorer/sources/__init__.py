"""From an Input to arrays, in three steps. `log.opened` takes all three.

1. `files`: bytes. Folders are listed, containers unpacked, and the encoding is found.
2. `tables`: one table of text from all files, with `tools` for logs of a shape of their own.
3. `columns`: numbers, labels and periods, and which rows are left out.
"""
