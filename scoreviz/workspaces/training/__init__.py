"""Train: fit a model to data whose true probability is known."""
