"""What a workspace says about a scene: its findings, and its key numbers."""

import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from scoreviz.core.console import prints_anywhere

Severity = Literal["warning", "info", "ok"]

SYMBOLS: dict[Severity, str] = {"warning": "⚠", "info": "◆", "ok": "✓"}


def match_note(matched: bool) -> str:
    """Return the words that follow a link's name in a caption."""
    return " (matches)" if matched else " (mismatch)"


class Readout(NamedTuple):
    """One key number of the status panel."""

    caption: str
    value: str
    note: str = ""  # one short line
    definition: str = ""
    hue: str = "text"
    exact: str = ""  # the exact form of a reported value, whose note gives its error


@prints_anywhere
@dataclass(frozen=True)
class Finding:
    """One statement about a scene."""

    code: str
    severity: Severity
    gist: str  # one short sentence, in everyday words
    detail: str
    headline: str = ""  # `ranked` fills it in

    @property
    def message(self) -> str:
        return f"{self.headline}. {self.gist} {self.detail}"

    @property
    def line(self) -> str:
        """The message, led by the symbol of its severity."""
        return f"{SYMBOLS[self.severity]} {self.message}"

    def to_dict(self) -> dict[str, str]:
        return {"code": self.code, "severity": self.severity, "message": self.message}


def ranked(
    found: Iterable[Finding], headlines: Mapping[str, str], tier: Callable[[Finding], int]
) -> tuple[Finding, ...]:
    """Give each finding its headline, and sort them by `tier` and then as the `headlines` are."""
    order = list(headlines)
    titled = (replace(each, headline=headlines[each.code]) for each in found)
    return tuple(sorted(titled, key=lambda each: (tier(each), order.index(each.code))))


def with_findings(heading: str, findings: Iterable[Finding]) -> str:
    """Return a result's text: its heading, and then each finding wrapped for a terminal."""
    wrapper = textwrap.TextWrapper(88, subsequent_indent="  ", break_on_hyphens=False)
    return "\n".join([heading, "", *(wrapper.fill(finding.line) for finding in findings)])
