"""A student takes every shipped lesson in the real window, with real clicks, keys and drags."""

from PySide6.QtWidgets import QAbstractButton, QScrollArea

from helpers.driver import text_of
from scoreviz.lessons.shipped import course_titles

# Each step's wrong and right answer, worked out apart from the code. Text is typed, a list names
# words of a choice, and a tuple is a place in a plot to drag to.
ANSWERS = [
    [
        (["certainly"], ["probably +1"]),
        ("3/8", "25%"),
        (["is 0"], ["1/2"]),
        (["too large"], ["flat"]),
        (("risk", 0.76, 0.5), ("risk", 1.1, 0.5)),
        (["values"], ["add up"]),
        (["Zero"], ["Negative"]),
    ],
    [
        (["Raise"], ["Lower"]),
        (["$1 / (1 + e^{t})"], ["$-1 / (1 + e^{t})"]),
        (["1 - 2"], ["$((1-"]),
        ("3", "ln 3"),
        (["$-e^t"], ["$e^t"]),
        (("minimizer", 0.2, 0), ("minimizer", 0.1, 0)),
        (("bayes_risk", 0.2, 0.3), ("bayes_risk", 0.5, 0.3)),
        ("4", "4/5"),
    ],
    [
        (["Farther"], ["Nearer"]),
        (["e^{-t} - e"], [r"$-\eta\,e^{-t} + "]),
        ("log 4", "0,693"),
        (["always"], ["positive"]),
        (["half as large"], ["ratio"]),
        (("minimizer", 0.6, 0), ("minimizer", 0.2, 0)),
        (["t/2"], ["(2t)"]),
    ],
    [(["The logistic"], ["Neither"]), (("eta", "0.6"), ("eta", "1/2")), ("1", "zero")],
    [
        (["More"], ["Between"]),
        (("recovery", 0.7, 0.5), ("recovery", 0.89, 0.5)),
        ("6/7", "90%"),
        (["It is right"], ["Nothing"]),
        (("recovery", 0.7, 0.5), ("recovery", 0.8, 0.5)),
    ],
    [
        ("inf", "none"),
        (["floor"], ["straight"]),
        (["infty"], ["No solution"]),
        (("risk", 12, 0.03), ("risk", 6.9, 0.03)),
        (["Nothing"], ["steeper"]),
    ],
    [
        ("log 19", "1"),
        (["Yes"], ["No"]),
        (["high"], ["low"]),
        ("1/4", "0.2"),
        (["t/4"], ["t - "]),
    ],
    [
        (["grow"], ["close in"]),
        (["0.01"], ["0.1"]),
        (["points"], ["bend"]),
        (("risk", 120, 0.5), ("risk", 25, 0.5)),
    ],
    [
        (["Zero"], ["Negative"]),
        (("eta", "0.5"), ("eta", "0.63")),
        (["No"], ["Yes"]),
        (["log-odds"], ["None"]),
    ],
    [
        (["tie"], ["Class A"]),
        ("2", "log(7/2)"),
        ("0.5", "2/3"),
        (("recovery", 1, 0.9), ("recovery", 1, 0.68)),
        (["Yes"], ["No"]),
    ],
    [
        (["No"], ["Yes"]),
        (["overconfident"], ["underconfident"]),
        ("1", "2"),
        (["Negatives"], ["Positives"]),
    ],
]
WORDS = {"best": ["t*"], "link": ["link", "reported"], "model": ["model"], "fix": ["fix"]}


def settle(app):
    app.wait(lambda: app.scene == app.store.scene and not app.store.worker.busy)
    app.wait(lambda: all(app.window.workspace.plots.views.get(name) for name in app.scene.shown))


def answer(app, given):
    if isinstance(given, str):
        app.type("answer", given)
    elif isinstance(given, list):
        buttons = app["lesson"].findChildren(QAbstractButton)
        (chosen,) = (each for each in buttons if each.isVisible() and given[0] in text_of(each))
        app.click(chosen.label)
    else:
        if len(given) == 2:
            app.type(*given)
        else:
            plot = app.window.workspace.plots.views[given[0]]
            app.drag(plot, given[1:])
        app.click("check_answer")
    settle(app)


def early_words(app):
    """Those on the plots that belong to a part not yet introduced."""
    views = app.window.workspace.plots.views
    labels = " ".join(each.label.text for name in app.scene.shown for each in views[name].labels)
    return [
        word
        for part in app.store.hidden_parts.parts
        for word in WORDS.get(part, ())
        if word in labels
    ]


def test_every_lesson_has_its_answers():
    assert len(ANSWERS) == len(course_titles())


def test_a_student_takes_the_course(app):
    for number in range(1, len(ANSWERS) + 1):
        take_lesson(app, number)


def take_lesson(app, number):
    app.menu(f"lesson_{number}")
    steps, panel = app.window.lessons.lesson.steps, app["lesson"]
    for step, (wrong, right) in zip(steps, ANSWERS[number - 1], strict=True):
        settle(app)
        assert app.scene == step.scene and step.title in text_of(panel)
        assert not early_words(app), step.title
        answer(app, wrong)
        _, headline, advice = text_of(panel).partition("Not yet. Try again.\n")
        assert headline and len(advice.splitlines()) > 1, step.title  # more than the tally
        assert app.store.hidden_parts == step.hidden_parts(True)
        answer(app, right)
        assert "Right." in text_of(panel), step.title
        assert not early_words(app), step.title
        assert not app.store.hidden_parts.answers and app.scene == (step.then or app.scene)
        assert panel.findChild(QScrollArea).verticalScrollBar().maximum() == 0
        app.click("lesson_next")
    assert f"0 of {len(steps)} right at first try\n{len(steps)} right later." in text_of(
        app["lesson"]
    )
    for name in ("student_name", "save_summary", "save_course"):  # with no scrolling
        app.wait(lambda field=app[name]: field.visibleRegion().boundingRect() == field.rect())
