"""From a table or from arrays to the Dataset that a check judges.

`survey` finds what a table's columns hold, `roles` chooses among them, and `dataset` makes the
Dataset. `score_file` runs these steps for a file, and `arrays` runs the last one for Python.

A step that cannot decide raises NeedsChoice, with the options that would settle it.
"""
