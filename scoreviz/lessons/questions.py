"""Questions answered by a choice or a number. Each judges an entry, which is text."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from scoreviz.core.errors import InputError
from scoreviz.lessons.prose import readable
from scoreviz.lessons.typed_answer import Typed, bare_answer, read_number
from scoreviz.notation import text

MOST_CHOICES = 8
_NO_SCORE = re.compile(
    r"(there is )?(none|no (finite )?(best )?(score|minimi[sz]er|solution))|undefined"
    r"|(it )?does ?n[o']t exist|unattained|not attained"
)
_INFINITE = re.compile(r"[+\-−]?\s*(∞|inf|infinity)")
_CLOSE = 0.1  # relative

Mistakes = tuple[tuple[float, str], ...]  # a value that students give, and what it says of them
Key = TypeVar("Key")


class Reply(NamedTuple):
    right: bool
    message: str = ""  # a diagnosis, if the mistake is recognised


@dataclass(frozen=True, kw_only=True)
class Question:
    prompt: str = ""
    hints: tuple[str, ...] = ()  # one more for each wrong try

    @property
    def solution(self) -> str:
        raise NotImplementedError

    @property
    def texts(self) -> tuple[str, ...]:
        """All that may have to be typeset."""
        return self.prompt, *self.hints

    def check(self, entry: str) -> Reply:
        """Raises InputError for an entry that is no answer at all, and so no try."""
        raise NotImplementedError

    def worded(self, entry: str) -> str:
        """An entry as the summary gives it."""
        return entry


class Choice(NamedTuple):
    text: str
    reply: Reply


@dataclass(frozen=True, kw_only=True)
class ChoiceQuestion(Question):
    """An entry is a choice's index."""

    choices: tuple[Choice, ...]

    @property
    def right_index(self) -> int:
        return next(index for index, choice in enumerate(self.choices) if choice.reply.right)

    @property
    def solution(self) -> str:
        return self.worded(str(self.right_index))

    @property
    def texts(self) -> tuple[str, ...]:
        own = (text for each in self.choices for text in (each.text, each.reply.message))
        return *super().texts, *own

    def check(self, entry: str) -> Reply:
        if entry not in map(str, range(len(self.choices))):
            raise InputError("There is no such choice.")
        return self.choices[int(entry)].reply

    def worded(self, entry: str) -> str:
        return readable(self.choices[int(entry)].text)


def among(labels: Mapping[Key, str], truth: Key | None, hint: str) -> ChoiceQuestion:
    """A choice whose right answer the model has worked out."""
    if truth not in labels:
        raise InputError("In this scene, the answer could not be established.")
    choices = tuple(Choice(label, Reply(key == truth)) for key, label in labels.items())
    return ChoiceQuestion(choices=choices, hints=(hint,))


def yes_or_no(truth: bool | None, hint: str) -> ChoiceQuestion:
    return among({True: "Yes", False: "No"}, truth, hint)


@dataclass(frozen=True, kw_only=True)
class NumberQuestion(Question):
    value: float | None  # None: there is no such number
    exact_form: str = ""
    mistakes: Mistakes = ()
    tolerance: float | None = None  # None asks for the digits that are typed to be right

    @property
    def solution(self) -> str:
        if self.value is None:
            return "none"
        return " = ".join(filter(None, dict.fromkeys([self.exact_form, text.trimmed(self.value)])))

    @property
    def texts(self) -> tuple[str, ...]:
        return *super().texts, *(message for _, message in self.mistakes)

    def check(self, entry: str) -> Reply:
        if not (typed := bare_answer(entry)):
            raise InputError("Type a number, a formula such as log(5)/3, or 'none'.")
        if _NO_SCORE.fullmatch(typed):
            return Reply(True) if self.value is None else Reply(False, "There is one here.")
        if _INFINITE.fullmatch(typed):
            hint = "Infinity is a direction, not a score. If no score is best, answer 'none'."
            return Reply(False, hint if self.value is None else "The answer is finite.")
        given = read_number(typed)
        if self.value is not None and given.is_near(self.value, self.tolerance):
            return Reply(True)
        return Reply(False, self._diagnosis(given))

    def _diagnosis(self, given: Typed) -> str:
        known = [each for each in self.mistakes if given.is_near(each[0], self.tolerance)]
        if known:
            return min(known, key=lambda each: round(abs(each[0] - given.value), 9))[1]
        if self.value is None:
            return "Whatever score you pick, one farther out has a smaller risk."
        if Typed(given.value / 100, given.slack / 100).is_near(self.value, self.tolerance):
            return "If that is a percentage, add the % sign."
        if self.tolerance is None and math.isclose(given.value, self.value, rel_tol=_CLOSE):
            return "It is close. Give three digits, or the exact form."
        if self.tolerance is None and self.hints:
            return ""
        return f"That is too {'high' if given.value > self.value else 'low'}."
