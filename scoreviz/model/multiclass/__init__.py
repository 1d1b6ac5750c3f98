"""The mathematics of losses on K scores. The last axis of every array is the class."""
