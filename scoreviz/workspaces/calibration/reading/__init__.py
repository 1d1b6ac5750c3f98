"""From a table or from arrays to the Dataset that a check judges.

    table -> columns.py -> roles.py -> score_file.py -> dataset.py -> Dataset
                                       arrays.py ----^

A step that cannot decide raises NeedsChoice, with the options that would settle it.
"""
