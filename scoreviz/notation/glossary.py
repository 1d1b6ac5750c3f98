"""Defines each term that the explorer uses, in one plain line."""

import re

DEFINITIONS = {
    "score": "The number t that a model outputs. Above 0 it votes for class +1, below 0 for −1.",
    "best score": "The score t* with the least risk: what training gives with endless data.",
    "risk": "The loss that a score pays on average, when class +1 has probability η.",
    "loss": "The penalty that training charges for a score, once the true class is known.",
    "link": "The formula that turns a score into a probability.",
    "log-odds": "log(η / (1 − η)): a probability stretched over all numbers, with 0 at 50:50.",
    "Bayes class": "The likelier class: +1 if η is above ½, and −1 if it is below.",
    "eta": "η is the true probability that the class is +1.",
    "reported": "The probability that the link makes of the best score. It should equal η.",
}
_SPELLINGS = {term: rf"{term}(?:e?s)?" for term in DEFINITIONS} | {"eta": "η"}
_MENTION = re.compile("|".join(rf"\b({each})\b" for each in _SPELLINGS.values()), re.IGNORECASE)


def terms_in(text: str) -> tuple[str, ...]:
    """Return the keys of `DEFINITIONS` that a text uses, in the order of their first use."""
    terms = list(_SPELLINGS)
    found = (terms[match.lastindex - 1] for match in _MENTION.finditer(text) if match.lastindex)
    return tuple(dict.fromkeys(found))
