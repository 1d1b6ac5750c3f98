"""Defines each term that the explorer uses, in one plain line."""

import re

DEFINITIONS = {
    "score": "The score t is the number that a model outputs. Its sign predicts the class.",
    "minimizer": "The minimizer t* is the best score: the one with the least conditional risk.",
    "conditional risk": "The conditional risk C(η, t) is the average loss of score t at this η.",
    "loss": "The surrogate loss φ is what training minimizes in place of the count of mistakes.",
    "margin": "The margin y·t is the score times the label ±1. It is positive for a right sign.",
    "link": "The link q(t) turns a score into a probability. The logistic link is written σ.",
    "log-odds": "The log-odds are log(η / (1 − η)). They can be any number, and are 0 at η = ½.",
    "Bayes class": "The Bayes class is the likeliest class. Of two, it is +1 exactly when η > ½.",
    "infimum": "The infimum is the greatest lower bound. It is attained if some score reaches it.",
    "eta": "η is the true probability that the class is +1.",
    "reported": "The reported probability q(t*) is the link at the minimizer. It should equal η.",
}
_MENTIONS = {term: re.compile(rf"\b{term}(?:e?s)?\b", re.IGNORECASE) for term in DEFINITIONS}
_MENTIONS["eta"] = re.compile(r"\bη\b", re.IGNORECASE)


def terms_in(text: str) -> tuple[str, ...]:
    """Return the keys of `DEFINITIONS` that a text uses, in the order of their first use."""
    starts = {term: m.start() for term, mention in _MENTIONS.items() if (m := mention.search(text))}
    return tuple(sorted(starts, key=starts.__getitem__))
