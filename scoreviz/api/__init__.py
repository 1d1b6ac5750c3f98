"""The Python interface. Its keywords are the command line's options."""
