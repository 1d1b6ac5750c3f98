"""A training run, ready to export."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from scoreviz.core.progress import Progress
from scoreviz.export.save import Film, Sheet, Still
from scoreviz.plots.marks import Plot
from scoreviz.plots.train.registry import last_step, paced, shown_plots
from scoreviz.report.train.summary import caption
from scoreviz.train.study import Study

_MOST_FRAMES = 40
_LAST_FRAME_MS = 2000


class _Deferred(Sequence[Plot]):
    """Plots made when first read, so that their further fits run on the thread that draws."""

    def __init__(self, count: int, make: Callable[[], list[Plot]]) -> None:
        self._count, self._make = count, cache(make)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        return self._make()[index]


def train_sheet(study: Study, scene_text: str = "", *, concealed: bool = False) -> Sheet:
    """The plots that the study's scene shows, at its step, with a film of the whole run."""
    plots = _Deferred(
        len(study.scene.shown),
        lambda: shown_plots(study, study.scene.step, Progress(), concealed=concealed),
    )
    return Sheet(plots, caption(study), scene_text, Film("GIF of the run", lambda: _run(study)))


def _run(study: Study) -> Iterator[Still]:
    steps, milliseconds = paced(last_step(study), _MOST_FRAMES)
    for step in steps:
        # The step leads a caption that is otherwise the same, so that the layout holds still.
        words = f"Step {step:,} of {steps[-1]:,}. {caption(study, steps[-1])}"
        pause = _LAST_FRAME_MS if step == steps[-1] else milliseconds
        yield Still(shown_plots(study, step, Progress()), words, pause)
