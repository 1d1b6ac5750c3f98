"""Exports a lesson as a web page or as PDF slides, with what the window shows at each step.

Every answer and reply of a page is worked out here. Whatever would give an answer away is in a
`<template>`, which resources/web/lesson.js brings out.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from html import escape
from pathlib import Path
from string import ascii_uppercase
from textwrap import shorten
from typing import TypeVar

from scoreviz.core.documents import located
from scoreviz.core.errors import InputError, quoted
from scoreviz.core.files import replacing
from scoreviz.core.progress import Progress
from scoreviz.lessons.lesson import Lesson, Step
from scoreviz.lessons.questions import NumberQuestion, Question, Reply
from scoreviz.lessons.tasks import DragTask
from scoreviz.notation.outlines import formula_svg, view_box
from scoreviz.notation.prose import Paragraph, Span, paragraphs
from scoreviz.plotting.export.html import WebPage, filled
from scoreviz.plotting.export.page import parse_page, printable
from scoreviz.plotting.export.slider import Slider
from scoreviz.plotting.export.slides import Slide, slides_pdf

_Made = TypeVar("_Made")

_LONGEST_FOOTER = 70  # characters of the lesson's title
_TAGS = {"em": "em", "strong": "strong", "code": "code", "formula": "code", "superscript": "sup"}
_PUNCTUATION = re.compile(r"(<svg (?:(?!<svg ).)*?</svg>)([.,;:!?)]+)")
_SVG = re.compile(r'<svg [^>]*viewBox="([^"]*)">(.*)</svg>', re.S)
_SPARE_DIGITS = re.compile(r"(?<=\.\d)\d+")  # a tenth is then a thousandth of an em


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
            web_page = WebPage(page)
            sections = [*_each_step(lesson, partial(_section, web_page), progress)]
            sections.append(filled("lesson_turns.html"))
            stream.write(web_page.document(lesson.title, sections, ["lesson.css", "lesson.js"]))
        else:
            slides = [*_each_step(lesson, lambda step, _: _slide(step), progress.part(0, 0.2))]
            footer = shorten(lesson.title, _LONGEST_FOOTER, placeholder="…")
            title = page.title or lesson.title
            stream.write(slides_pdf(title, footer, slides, page, progress.part(0.2, 1)))
        progress.reach(1)


def _each_step(
    lesson: Lesson, make: Callable[[Step, Progress], _Made], progress: Progress
) -> Iterator[_Made]:
    """Convert the steps, and then the recap beside the last one's plots, as the window shows it."""
    steps, last = lesson.steps, lesson.steps[-1]
    if lesson.recap:
        recap = last._replace(title="Recap", text=lesson.recap, code="", question=None, after="")
        steps += (recap._replace(scene=last.answered_scene),)
    for index, step in enumerate(steps):
        part = progress.part(index / len(steps), (index + 1) / len(steps))
        part.reach(0)
        with located(f"step {index + 1}"):
            yield make(step, part)


def _slide(step: Step) -> Slide:
    """Return a step as it is once answered: its text, its question, and the answer below that."""
    text = [*paragraphs(step.text)]
    text += [Paragraph((Span(step.code, frozenset({"code"})),))] if step.code else []
    if question := step.question:
        text += _styled(question.prompt, "strong", "blue")
        answer = question.statement("The answer is")
        for letter, (choice, reply) in zip(ascii_uppercase, question.choices, strict=False):
            answer = f"The answer is {letter}." if reply.right else answer
            for index, each in enumerate(paragraphs(choice)):
                marker = each.marker if index else f"{letter}."
                text.append(each._replace(depth=each.depth + 1, marker=marker))
        text += *_styled(answer, "strong", "green"), *paragraphs(question.reason)
    text += paragraphs(step.after)
    if step.text_only:
        return Slide(step.title, text, (), "")
    view = step.view(step.answered_scene, asking=False)
    numbers = " · ".join(f"{each.caption}: {each.value}" for each in view.numbers)
    lines = view.caption, numbers, *(f"{each.headline}." for each in view.findings)
    return Slide(step.title, text, view.plots, "\n".join(filter(None, lines)))


def _styled(text: str, *styles: str) -> list[Paragraph]:
    return [
        each._replace(spans=tuple(Span(words, own.union(styles)) for words, own in each.spans))
        for each in paragraphs(text)
    ]


def _section(web_page: WebPage, step: Step, progress: Progress) -> str:
    """Return a step's part of the web page."""
    text = _prose(step.text) + (f"<pre>{escape(printable(step.code))}</pre>" if step.code else "")
    figure = "" if step.text_only else web_page.still(step.view(step.answered_scene, asking=False))
    rest = _prose(step.after)
    if question := step.question:
        answered = figure
        if isinstance(question, DragTask):
            slider, replies = _task_slider(step, question)
            figure = web_page.sliding(slider, None, progress)
        else:
            figure = web_page.still(step.view(step.scene, asking=True))
            replies = [choice.reply for choice in question.choices]
            replies += (Reply(False, message) for _, message in question.mistakes)
        rest = filled(
            "lesson_question.html",
            prompt=_prose(question.prompt),
            entry=_entry(question),
            replies="".join(_template("right" if ok else "wrong", reply) for ok, reply in replies),
            hints="".join(_template("hint", hint) for hint in question.hints),
            solution=_prose(question.reason or question.statement("It is")),
            after=rest,
            figure=answered,
        )
    title = _span(Span(step.title))
    return filled("lesson_step.html", title=title, text=text, figure=figure, rest=rest)


def _task_slider(step: Step, task: DragTask) -> tuple[Slider, list[Reply]]:
    """Return a slider that stands in for dragging, and the reply to each of its positions."""
    positions, start = task.slider_positions()
    entries, steady = [repr(each) for each in positions], task.handle.steady(task.scene)
    slider = Slider(
        task.handle.name,
        [task.describe(entry).rpartition(" = ")[2] for entry in entries],
        start,
        lambda _, at: step.view(task.handle.with_value(steady, positions[at]), asking=True),
    )
    return slider, [task.check(entry) for entry in entries]


def _entry(question: Question) -> str:
    """Return the controls that take an answer."""
    if question.choices:
        return "".join(
            f'<button class="choice" value="{index}">{_prose(choice.text)}</button>'
            for index, choice in enumerate(question.choices)
        )
    if not isinstance(question, NumberQuestion):
        return '<p>Here the slider does the dragging.</p><button class="primary">Check</button>'
    # JSON has no infinity, but JavaScript's Number reads the word.
    mistakes = [json.dumps(float(value)) for value, _ in question.mistakes]
    value = None if question.value is None else json.dumps(float(question.value))
    known = {"value": value, "tolerance": question.tolerance, "mistakes": mistakes}
    return (
        f'<input name="answer" aria-label="Your answer" data-known="{escape(json.dumps(known))}" '
        f'placeholder="{question.precision or "1.234, 2/7 or none"}" autocapitalize="off">'
        '<button class="primary">Check</button>'
    )


def _template(kind: str, text: str) -> str:
    return f'<template class="{kind}">{_prose(text)}</template>'


def _prose(text: str) -> str:
    blocks = []
    for spans, depth, marker in paragraphs(text):
        words = _PUNCTUATION.sub(r'<span class="whole">\1\2</span>', "".join(map(_span, spans)))
        item = f' data-marker="{marker}"' if marker else ""
        indent = f' style="--depth: {depth}"' if depth else ""
        blocks.append(f"<p{item}{indent}>{words}</p>")
    return "".join(blocks)


def _span(span: Span) -> str:
    markup = "<br>".join(escape(printable(line)) for line in span.text.split("\u2028"))
    if "formula" in span.styles and (svg := _SVG.match(formula_svg(span).decode())):
        _, top, width, height = view_box(formula_svg(span))
        outlines = _SPARE_DIGITS.sub("", svg[2]).replace('"black"', '"currentColor"')
        return (
            f'<svg class="{"display" if "display" in span.styles else "formula"}" role="img" '
            f'aria-label="{markup}" viewBox="{svg[1]}" '
            f'style="width: {width:.3f}em; vertical-align: {-top - height:.3f}em">{outlines}</svg>'
        )
    for style in sorted(span.styles & _TAGS.keys()):
        markup = f"<{_TAGS[style]}>{markup}</{_TAGS[style]}>"
    return markup
