"""Turns a typed formula into a `Loss`, whose minimizer and link are found numerically.

1. `reading` parses the text, gives each name a role, and makes a tree for each partial loss.
2. `stable` rewrites the trees so that they keep their digits.
3. `balls` evaluates them with error bounds.
4. `sampling` samples them once, and finds the scores at which they change form.
5. `solver` finds the minimizer at any η from those samples.
6. `typed_loss` reads the loss's properties from them, and derives its link.

`arrays` and `draft` are the quick, unverified path in plain floats.
"""
