"""The one source of chance, and ways to damage text, bytes and nested values."""

import json
from copy import deepcopy
from pathlib import Path
from random import Random

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
NUMBERS = ["0", "1", "2", "0.5", "3", "0.1", "1e-9", "1e9", "1e-300", "1e305", "-1", "1/3", "1e-12"]
NOISE = [*NUMBERS, *"()[]{},;:=^*/+-.%e\"' \n\t\0\\<>|#", "−", "½", "٣", "²", "\ud800", "9" * 400]
NOISE += ["null", "true", "nan", "inf", "[]", "{}", '""', "1979-05-27", "t", "if", "else"]
NOISE += [*"$_&yp₊⁻ᵗ𝑡σγŷ", r"\left(", r"\frac", r"\hat{y}", "np.", "min=", "; a=2", "L(y,t)="]
VALUES = [None, True, 0, 1, -1, 2, 0.5, 1e-300, 1e300, -1e300, 10**30, 1e-6, 1e6, 0.999, "", [], {}]
VALUES += [float("nan"), float("inf"), [0], [[1]], [None], ["a", "a"], {"a": 1}, "a\nb", "\ud800"]

random = Random()
pick = random.choice


def mutated(text):
    for _ in range(pick([0, 1, 1, 2, 4])):
        start = random.randrange(len(text) + 1)
        end = start + pick([0, 0, 1, 2, 8])
        text = text[:start] + pick([pick(NOISE), "", text[start:end] * pick([2, 30])]) + text[end:]
    return text


def as_bytes(text):
    return text.encode("utf-8", "surrogatepass")


def corrupted(content, within=None):
    """With a few bytes changed, among the first `within`; or cut short."""
    content = bytearray(content)
    for _ in range(pick([0, 1, 1, 3])):
        content[random.randrange(min(within or len(content), len(content)))] = random.randrange(256)
    return bytes(content[: pick([None] * 5 + [random.randrange(len(content))])])


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def altered(document):
    """With values replaced, damaged, swapped or dropped, which keeps the syntax."""
    document = deepcopy(document)
    for _ in range(pick([1, 1, 2, 3])):
        if not (places := list(_places(document))):
            break
        (holder, key), (other, other_key) = pick(places), pick(places)
        if random.random() < 0.15:
            del holder[key]
        else:
            alike = mutated(holder[key]) if isinstance(holder[key], str) else pick(VALUES[2:14])
            holder[key] = deepcopy(pick([alike, alike, pick(VALUES), other[other_key]]))
    return document


def damaged_json(document):
    if random.random() < 0.25:
        return as_bytes(mutated(json.dumps(document, indent=1)))
    return json.dumps(altered(document)).encode()


def sometimes(**options):
    """A few of these options, of which one may be damaged."""
    chosen = {key: value for key, value in options.items() if random.random() < 0.35}
    return altered(chosen) if random.random() < 0.3 else chosen
