"""Writes a lesson as one web page. Every answer and reply is worked out here.

Whatever would give an answer away is in a `<template>`, which resources/web/lesson.js brings out.
"""

import json
import re
from html import escape

from scoreviz.core.documents import located
from scoreviz.core.progress import Progress
from scoreviz.lessons.lesson import Lesson, Step
from scoreviz.lessons.questions import ChoiceQuestion, NumberQuestion, Question, Reply
from scoreviz.lessons.tasks import DragTask
from scoreviz.notation.outlines import SET_AT, formula_svg
from scoreviz.notation.prose import Span, paragraphs
from scoreviz.plotting.export.html import WebPage, filled
from scoreviz.plotting.export.page import Page, printable
from scoreviz.plotting.export.slider import Slider

_TAGS = {"em": "em", "strong": "strong", "code": "code", "formula": "code", "superscript": "sup"}
_PUNCTUATION = re.compile(r"(<svg (?:(?!<svg ).)*?</svg>)([.,;:!?)]+)")
_SVG = re.compile(r'<svg [^>]*viewBox="([^"]*)">(.*)</svg>', re.S)
_SPARE_DIGITS = re.compile(r"(?<=\.\d)\d+")  # a tenth is then a thousandth of an em


def lesson_html(lesson: Lesson, page: Page, progress: Progress) -> bytes:
    """Return the page, which shows one step at a time."""
    web_page, sections, count = WebPage(page), [], len(lesson.exported_steps)
    for index, step in enumerate(lesson.exported_steps):
        part = progress.part(index / count, (index + 1) / count)
        part.reach(0)
        with located(f"step {index + 1}"):
            sections.append(_section(step, web_page, part))
    sections.append(filled("lesson_turns.html"))
    return web_page.document(lesson.title, sections, ["lesson.css", "lesson.js"])


def _section(step: Step, web_page: WebPage, progress: Progress) -> str:
    text = _prose(step.text) + (f"<pre>{escape(printable(step.code))}</pre>" if step.code else "")
    figure = "" if step.text_only else web_page.still(step.view(step.answered_scene, asking=False))
    rest = _prose(step.after)
    if question := step.question:
        answered = figure
        if isinstance(question, DragTask):
            slider, replies = _task_slider(step, question)
            figure = web_page.sliding(slider, None, progress)
        else:
            figure, replies = web_page.still(step.view(step.scene, asking=True)), _replies(question)
        rest = filled(
            "lesson_question.html",
            prompt=_prose(question.prompt),
            entry=_entry(question),
            replies="".join(_template("right" if ok else "wrong", reply) for ok, reply in replies),
            hints="".join(_template("hint", hint) for hint in question.hints),
            solution=_prose(_solution(question)),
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


def _replies(question: Question) -> list[Reply]:
    if isinstance(question, ChoiceQuestion):
        return [choice.reply for choice in question.choices]
    return [Reply(False, message) for _, message in question.mistakes]


def _entry(question: Question) -> str:
    """Return the controls that take an answer."""
    if isinstance(question, ChoiceQuestion):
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
    within = question.tolerance and f"to within {question.tolerance:.2g}"
    return (
        f'<input name="answer" aria-label="Your answer" data-known="{escape(json.dumps(known))}" '
        f'placeholder="{within or "1.234, 2/7 or none"}" autocapitalize="off">'
        '<button class="primary">Check</button>'
    )


def _solution(question: Question) -> str:
    if isinstance(question, ChoiceQuestion):
        return question.choices[question.right_index].reply.message
    return f"It is {question.solution}." if question.solution != "none" else "There is none."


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
        _, top, width, height = (float(each) / SET_AT for each in svg[1].split())
        outlines = _SPARE_DIGITS.sub("", svg[2]).replace('"black"', '"currentColor"')
        return (
            f'<svg class="{"display" if "display" in span.styles else "formula"}" role="img" '
            f'aria-label="{markup}" viewBox="{svg[1]}" '
            f'style="width: {width:.3f}em; vertical-align: {-top - height:.3f}em">{outlines}</svg>'
        )
    for style in sorted(span.styles & _TAGS.keys()):
        markup = f"<{_TAGS[style]}>{markup}</{_TAGS[style]}>"
    return markup
