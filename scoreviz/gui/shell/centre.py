"""The middle of the window: a workspace's status and plots, or a step's text above or for them."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from scoreviz.gui.dialogs.common import settings
from scoreviz.gui.lessons.course import Course
from scoreviz.gui.tabs import Tabs
from scoreviz.gui.theme import body_font
from scoreviz.gui.widgets.basic import column, container, named, row, scroll_area, styled
from scoreviz.gui.widgets.buttons import Button, bare_icon
from scoreviz.gui.widgets.labels import ErrorLabel, ThemedLabel, heading
from scoreviz.model.scene import Scene
from scoreviz.plotting.style import Space, Type

if TYPE_CHECKING:
    from scoreviz.lessons.lesson import Step

_SHORT_TEXT = 240  # characters, which fill two lines of a projector
_PAGE_SCALE = 1.4  # of the type on a step that is text alone
_START_TAKEN = "start_taken"  # the key in the settings
_STARTS: dict[str, tuple[str, dict[str, object]]] = {
    "mismatch": ("See a mismatched link", {"loss": "exponential", "link": "logistic"}),
    "endpoint": ("See the endpoint η = 1", {"loss": "exponential", "eta": 1}),
}


class _Starts(QFrame):
    """A bar that offers the lessons, a mismatch and an endpoint, until one of them is taken."""

    def __init__(self, tabs: Tabs, lessons: Course) -> None:
        super().__init__()
        named(styled(self, tint="blue"), "starts", "Ways to start")
        self._tabs, self._lessons = tabs, lessons
        starts = [Button("Take the lessons", self._begin_lessons, "start_lessons", "primary")]
        for name, (text, options) in _STARTS.items():
            starts.append(Button(text, partial(self._open, options), f"start_{name}"))
        close = bare_icon("x", "Do not offer these again", self._retire, "close_starts")
        parts = heading("New here?"), *starts, None, close
        margin = Space.WIDE, Space.SMALL, Space.LARGE, Space.SMALL
        self.setLayout(row(*parts, margin=margin, spacing=Space.MEDIUM))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        lessons.begun.connect(self._retire)
        tabs.opening.connect(self.hide)

    def _retire(self) -> None:
        settings().setValue(_START_TAKEN, True)
        self.hide()

    def _begin_lessons(self) -> None:
        from scoreviz.lessons import shipped

        self._lessons.begin(list(shipped.course_titles()))

    def _open(self, options: dict[str, object]) -> None:
        self._retire()
        self._tabs.show_scene(Scene().changed(**options))


def _is_short(step: "Step") -> bool:
    """Return whether all that a step says fits in a few lines above the plots."""
    has_more = step.question or step.code or step.after or "$$" in step.text
    lines = [line for line in step.text.splitlines() if line.strip()]
    return not has_more and len(lines) <= 3 and len(step.title + step.text) <= _SHORT_TEXT


class _StepText(QWidget):
    """Shows a step's title and text."""

    def __init__(self, name: str, margin: tuple[int, int, int, int]) -> None:
        from scoreviz.gui.lessons.prose_view import ProseView  # it is too slow for start-up

        super().__init__()
        named(self, name)
        self._title, self._text, self._after = ThemedLabel(), ProseView(), ProseView()
        self._code = ThemedLabel(hue="muted")
        self.setLayout(column(self._title, self._text, self._code, self._after, margin=margin))

    def show_step(self, step: "Step", scale: float) -> None:
        self._title.setFont(body_font(Type.LEAD * 1.2 * scale, bold=True))
        self._title.setText(step.title)
        parts = (self._text, step.text), (self._code, step.code), (self._after, step.after)
        for label, text in parts:
            label.setFont(body_font(scale))
            label.show_text(text)


class Centre(QFrame):
    """Holds the status and the plots, with `footer` below them.

    A step that is text alone takes their place. While presenting, a short step is a caption above
    them. In both cases the presenter needs no lesson panel.
    """

    def __init__(self, tabs: Tabs, lessons: Course, footer: QWidget) -> None:
        super().__init__()
        self._tabs, self._lessons = tabs, lessons
        self.problem = named(ErrorLabel(), "deck_problem")
        self.problem.setMargin(Space.MEDIUM)
        self._caption: _StepText | None = None
        self._page: _StepText
        self._starts = column()
        self._welcome = container(self._starts)  # in view only on the first tab
        self._above = column(self._welcome, self.problem, spacing=0)
        self._within = column(None, None)
        self._page_area = scroll_area(self._within)
        self._page_area.hide()
        parts = tabs.status, tabs.plot_area
        self._scene = container(column(*parts, spacing=0, growing=[tabs.plot_area]))
        growing = [self._scene, self._page_area]
        self.setLayout(column(self._above, *growing, footer, spacing=0, growing=growing))
        styled(self, kind="stage")

    def offer_starts(self) -> None:
        """Put the starts above the plots, unless one was taken or declined in an earlier run."""
        if not settings().contains(_START_TAKEN):
            self._starts.addWidget(_Starts(self._tabs, self._lessons))

    def show_step(self, scale: float | None) -> bool:
        """Follow the lesson, and return whether all of its step is shown here.

        `scale` is the factor on font sizes while presenting, and otherwise None.
        """
        step = self._lessons.step if self._lessons.workspace is self._tabs.current else None
        alone = bool(step and step.text_only)
        short = bool(step and scale and not alone and _is_short(step))
        if step and (alone or short):
            if self._caption is None:
                self._caption = _StepText("step_caption", (Space.WIDE, Space.SMALL, Space.WIDE, 0))
                self._page = _StepText("step_page", (3 * Space.WIDE, Space.WIDE) * 2)
                self._above.addWidget(self._caption)
                self._within.insertWidget(1, self._page)
            size = (scale or 1) * (_PAGE_SCALE if alone else 1)
            (self._page if alone else self._caption).show_step(step, size)
        if self._caption:
            self._caption.setVisible(short)
        self._welcome.setVisible(self._tabs.index == 0 and not scale)
        self._page_area.setVisible(alone)
        self._scene.setVisible(not alone)
        self._tabs.controls.setEnabled(not alone)
        return alone or short
