"""What a verdict on any number of classes says of its maps."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from scoreviz.core.errors import InputError, unknown_name


class _Named(Protocol):
    @property
    def name(self) -> str: ...


CandidateT = TypeVar("CandidateT", bound=_Named)


@dataclass(frozen=True, eq=False, kw_only=True)
class Advised(Generic[CandidateT]):
    using: str  # the map in use, as `--using` takes it
    assumed: bool  # whether that is only the default
    in_use: CandidateT
    advised: str | None  # the map to use, which never gives 0 or 1
    candidates: dict[str, CandidateT]  # those of the table, by log loss, least first

    @property
    def needs_fix(self) -> bool:
        """Whether a map other than the one in use is advised."""
        return self.advised not in (None, self.in_use.name)

    @property
    def first_choice(self) -> str:
        return self.advised or self.in_use.name

    @property
    def every_candidate(self) -> Mapping[str, CandidateT]:
        return self.candidates

    def candidate(self, name: str | None) -> CandidateT:
        """The one named, or else the one advised."""
        if (name := name or self.advised) is None:
            raise InputError(f"No map can be advised. Name one of {', '.join(self.candidates)}.")
        if name not in self.every_candidate:
            raise unknown_name("map", name, self.every_candidate)
        return self.every_candidate[name]
