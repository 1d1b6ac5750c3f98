"""The middle of the window: a workspace's status and plots, or a step's text above or for them."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from scoreviz.gui.lessons.course import Course
from scoreviz.gui.tabs import Tabs
from scoreviz.gui.theme import body_font
from scoreviz.gui.widgets.basic import column, container, named, scroll_area, styled
from scoreviz.gui.widgets.labels import ErrorLabel, ThemedLabel
from scoreviz.plotting.style import Space, Type

if TYPE_CHECKING:
    from scoreviz.lessons.lesson import Step

_SHORT_TEXT = 240  # characters, which fill two lines of a projector
_PAGE_SCALE = 1.4  # of the type on a step that is text alone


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


class Centre(QWidget):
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
        self._above, self._within = column(self.problem, spacing=0), column(None, None)
        self._page_area = scroll_area(self._within)
        self._page_area.hide()
        self._scene = container(
            column(tabs.status, tabs.plot_area, spacing=0, growing=[tabs.plot_area])
        )
        growing = [self._scene, self._page_area]
        stage = container(column(self._above, *growing, footer, spacing=0, growing=growing))
        self.setLayout(column(styled(stage, kind="stage")))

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
        self._page_area.setVisible(alone)
        self._scene.setVisible(not alone)
        self._tabs.controls.setEnabled(not alone)
        return alone or short
