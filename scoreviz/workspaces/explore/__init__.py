"""Explore: follow η to the minimizer of a loss, and on to the probability that a link reports."""
