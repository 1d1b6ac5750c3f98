"""From a table or from arrays to the Dataset that a check judges.

`roles` chooses among a table's columns, and `dataset` makes the Dataset from them or from Python's
arrays. `score_file` runs these steps for a file.

A step that cannot decide raises NeedsChoice, with the options that would settle it.
"""
