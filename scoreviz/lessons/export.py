"""Exports a lesson as a web page or as PDF slides, with what the window shows at each step."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from string import ascii_uppercase
from textwrap import shorten

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError, quoted
from scoreviz.core.files import replacing
from scoreviz.core.progress import Progress
from scoreviz.lessons.lesson import Lesson, Step
from scoreviz.lessons.questions import ChoiceQuestion, Question
from scoreviz.lessons.tasks import DragTask
from scoreviz.lessons.web_page import lesson_html
from scoreviz.notation.prose import Paragraph, Span, paragraphs
from scoreviz.plotting.export.page import parse_page
from scoreviz.plotting.export.slides import Slide, slides_pdf

_LONGEST_FOOTER = 70  # characters of the lesson's title


def save_lesson(
    lesson: Lesson, path: Path, options: Mapping[str, object], progress: Progress
) -> None:
    """Write a .html or .pdf file, whole or not at all. `options` are those of a figure."""
    kind = path.suffix.lower()
    if kind not in (".html", ".pdf"):
        raise InputError(f"A lesson cannot be saved as {quoted(path.name)}: use .html or .pdf.")
    if "size" in options:
        raise InputError("A lesson takes no size: a slide is 16:9, and a page fits the screen.")
    page = parse_page({"style": "slides" if kind == ".pdf" else "screen", **options}, 1)
    with replacing(path) as stream:
        if kind == ".html":
            stream.write(lesson_html(lesson, page, progress))
        else:
            slides = list(_slides(lesson, progress.part(0, 0.2)))
            title = page.title or lesson.title
            stream.write(slides_pdf(title, slides, page, progress.part(0.2, 1)))
        progress.reach(1)


def _slides(lesson: Lesson, progress: Progress) -> Iterator[Slide]:
    """Yield each step's slide. One that has a question is shown again with the answer."""
    steps = lesson.exported_steps
    name, count = shorten(lesson.title, _LONGEST_FOOTER, placeholder="…"), len(steps)
    for number, step in enumerate(steps, start=1):
        progress.reach((number - 1) / count)
        footer = f"{name} · {number} of {count}"
        text = [*paragraphs(step.text)]
        text += [Paragraph((Span(step.code, frozenset({"code"})),))] if step.code else []
        with located(f"step {number}"):
            if question := step.question:
                prompt = _styled(question.prompt, "strong", "blue")
                yield _slide(step, [*text, *prompt, *_choices(question)], footer, asking=True)
                text, footer = [*prompt, *_answer(question)], f"{footer} · answer"
            yield _slide(step, [*text, *paragraphs(step.after)], footer, asking=False)


def _slide(step: Step, text: list[Paragraph], footer: str, asking: bool) -> Slide:
    if step.text_only:
        return Slide(step.title, text, footer, (), "")
    view = step.view(step.scene if asking else step.answered_scene, asking)
    numbers = " · ".join(f"{each.caption}: {each.value}" for each in view.numbers)
    lines = view.caption, numbers, *(f"{each.headline}." for each in view.findings)
    return Slide(step.title, text, footer, view.plots, "\n".join(filter(None, lines)))


def _styled(text: str, *styles: str) -> list[Paragraph]:
    return [
        each._replace(spans=tuple(Span(words, own.union(styles)) for words, own in each.spans))
        for each in paragraphs(text)
    ]


def _lettered(index: int, choice: list[Paragraph]) -> Iterator[Paragraph]:
    for number, each in enumerate(choice):
        marker = each.marker if number else f"{ascii_uppercase[index]}."
        yield each._replace(depth=each.depth + 1, marker=marker)


def _choices(question: Question) -> Iterator[Paragraph]:
    if isinstance(question, ChoiceQuestion):
        for index, choice in enumerate(question.choices):
            yield from _lettered(index, _styled(choice.text))
    elif isinstance(question, DragTask):
        yield from _styled(
            f"A slide cannot be dragged, so estimate {question.handle.name}.", "muted"
        )


def _answer(question: Question) -> list[Paragraph]:
    if not isinstance(question, ChoiceQuestion):
        return _styled(f"The answer is {question.solution}.", "strong", "green")
    text, reply = question.choices[question.right_index]
    right = _lettered(question.right_index, _styled(text, "strong", "green"))
    return [*right, *paragraphs(reply.message)]
