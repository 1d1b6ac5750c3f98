"""What several commands print in the same way."""

import json
import sys
from collections.abc import Mapping

from scoreviz.core.progress import Progress


def print_json(result: Mapping[str, object]) -> None:
    print(json.dumps(result, indent=2, allow_nan=False))


def terminal_progress() -> Progress:
    """Shows a percentage on standard error, if that is a terminal."""
    return Progress(_show_progress)


def _show_progress(fraction: float) -> None:
    if sys.stderr.isatty():
        print(f"{fraction:4.0%}" if fraction < 1 else "    ", end="\r", file=sys.stderr, flush=True)
