"""A lesson is exported as PDF slides and as a web page, which is tried in Chromium."""

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from helpers.browser import chromium_tab
from scoreviz.app.workspaces import WORKSPACES
from scoreviz.core.progress import Cancelled, Progress
from scoreviz.lessons.export import save_lesson
from scoreviz.lessons.reader import open_lesson, parse_lesson
from scoreviz.lessons.shipped import MISTAKES, course_titles

TITLE = "<b>R&D</b> costs $5 or $x$"
# At η = 3/4 the exponential loss has t* = ½ log 3 = 0.549306, and t* = log 3 at η = 0.9.
LESSON = f"""
format = 3
title = "{TITLE}"

[[step]]
title = "{TITLE}"
scene = {{ eta = "3/4", loss = "exponential", plots = ["risk"] }}
text = 'The risk is $\\eta e^{{-t}} + (1-\\eta) e^t$, *not* </script><i>this</i>.'
code = "import math\\nmath.exp(-t)"
question = "Where is it least?"
answer = "score"
hint = ["Differentiate.", "Solve for t."]
after = "It is half the log-odds."

[[step]]
title = "A choice"
scene = {{ loss = "hinge", plots = ["loss"] }}
question = "Is there a link?"
choices = [{{ text = "Surely", reply = "Look again." }}, {{ text = "Never", right = true }}]

[[step]]
title = "A task"
scene = {{ eta = "0.85", loss = "exponential", plots = ["minimizer"] }}
question = "Drag until the score is log 3."
task = {{ move = "eta", until = "score", is = "log(3)" }}
"""
SHOWN = "document.body.innerText"


def saved(path, text=LESSON):
    save_lesson(parse_lesson(text.encode(), WORKSPACES), path, {}, Progress())
    return path


def slide_texts(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def test_each_step_is_one_slide_with_its_answer_below_its_question(tmp_path):
    path = saved(tmp_path / "lesson.pdf")
    assert {tuple(page.mediabox) for page in PdfReader(path).pages} == {(0, 0, 960, 540)}
    number, choices, task = slide_texts(path)
    asked, _, answered = number.partition("The answer is")
    assert TITLE in asked and "</script><i>this</i>" in asked and "Where is it least?" in asked
    assert "\\eta" not in asked and "import math math.exp(-t)" in asked
    for answer in ("½ log 3 = 0.549", "half the log-odds."):
        assert answer not in asked[asked.index("Where is it least?") :] and answer in answered
    assert "A. Surely B. Never The answer is B." in choices and "Look again" not in choices
    assert "The answer is η = 0.9" in task


def test_a_boxed_formula_keeps_its_frame(tmp_path):
    deck = "format = 3\ntitle = 'D'\n[[step]]\ntitle = 'T'\ntext_only = true\ntext = '${}$'"
    slides = (saved(tmp_path / "a.pdf", deck.format(latex)) for latex in ("x", r"\boxed{x}"))
    drawings = (PdfReader(each).pages[0].get_contents().operations for each in slides)
    assert [sum(operator == b"S" for _, operator in each) for each in drawings] == [0, 1]


@pytest.mark.parametrize(("words", "pages"), [(40, 1), (140, 2)])
def test_long_text_shrinks_and_then_runs_on(tmp_path, words, pages):
    text = " ".join(f"w{number:017}" for number in range(words))  # one a line at the full size
    deck = (
        f'format = 3\ntitle = "D"\n[[step]]\ntitle = "T"\ntext = "{text}"\nscene.plots = ["loss"]'
    )
    path, places = saved(tmp_path / "deck.pdf", deck), []

    def note(text, matrix, *_):
        places.extend(matrix[4:] for word in text.split() if word[1:].isdigit() and word[0] == "w")

    for page in PdfReader(path).pages:
        page.extract_text(visitor_text=note)
    assert len(PdfReader(path).pages) == pages and len(places) == words
    assert all(30 < x < 410 and 30 < y < 510 for x, y in places)


@pytest.mark.parametrize("path", [*course_titles(), MISTAKES], ids=lambda path: path.stem)
def test_every_shipped_step_has_a_view_and_every_task_can_be_solved_by_its_slider(path):
    for step in open_lesson(path, WORKSPACES, solve=False).steps:
        assert step.view(step.answered_scene, asking=False).plots
        if step.question:
            view = step.view(step.scene, asking=True)
            assert not view.findings and "calibrated" not in view.caption
        if hasattr(task := step.question, "slider_positions"):
            positions, start = task.slider_positions()
            right = [task.check(repr(position)).right for position in positions]
            assert any(right) and not right[start]


def test_a_cancelled_export_leaves_the_old_file(tmp_path):
    (path := tmp_path / "lesson.html").write_text("old")
    progress = Progress(lambda _: progress.cancel())
    with pytest.raises(Cancelled):
        save_lesson(parse_lesson(LESSON.encode(), WORKSPACES), path, {}, progress)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["a.png", "--lesson", "4"], "use .html or .pdf"),
        (["a.pdf", "--lesson", "4", "--eta", "0.2"], "--eta cannot go with --lesson"),
        (["a.pdf", "--lesson", "4", "--size", "85mm"], "takes no size"),
        (["a.pdf", "--lesson", "mistake"], "mistakes"),
        (["a.pdf", "--lesson", "absent.toml"], "absent.toml"),
    ],
)
def test_the_command_names_what_is_wrong(run, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    code, _, error = run("export", *words)
    assert code == 2 and message in error
    assert not list(tmp_path.glob("a.*"))


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("lesson") / "lesson.html")


@pytest.fixture(scope="module")
def browser():
    with chromium_tab() as tab:
        yield tab


@pytest.fixture
def tab(browser, page):
    browser.open(page, 390, 844)
    yield browser
    assert not browser.complaints
    asked = [each["request"]["url"] for each in browser.reported("Network.requestWillBeSent")]
    assert [url for url in asked if not url.startswith("data:")] == [page.as_uri()]
    assert browser.value("document.documentElement.scrollWidth") == 390
    assert browser.value("localStorage.length + document.cookie.length") == 0


def reply_to(tab, typed):
    tab.value("document.querySelector('[name=answer]').select()")
    tab.call("Input.insertText", text=typed)
    tab.press("Enter")
    return " ".join(tab.each(".reply", "innerText")[0].split())


def test_users_text_stays_text_and_formulas_are_outlines(page):
    soup = BeautifulSoup(page.read_text("utf-8"), "html.parser")
    assert soup.title.text == soup.h1.text == soup.h2.text == TITLE
    assert "</script><i>this</i>" in soup.select_one(".words").text
    assert soup.select_one(".words svg path") and soup.em.text == "not"


def test_a_number_is_checked_with_the_lessons_replies_and_hints(tab):
    assert "0.549" not in tab.value("document.querySelector('.frame').textContent")
    assert "A choice" not in tab.value(SHOWN) and "log-odds" not in tab.value(SHOWN)
    assert reply_to(tab, "half").startswith("Not understood.")
    assert reply_to(tab, "1/0").startswith("Not understood.")
    assert reply_to(tab, "3/4").endswith("A score is on another scale. Differentiate.")
    assert reply_to(tab, "−0,55").endswith("but not the sign. Solve for t.")
    assert "There is one here." in reply_to(tab, "None")
    assert "It is close." in reply_to(tab, "0.5")
    assert reply_to(tab, "t* = 0.55") == "Right. It is ½ log 3 = 0.549."
    assert "It is half the log-odds." in tab.value(SHOWN)
    assert tab.each(".value")[1] == "0.549"


def test_a_choice_and_a_task_are_answered_by_keyboard(tab):
    tab.press("ArrowRight", "Tab", "Enter")
    assert "Look again." in tab.value(SHOWN) and "2 of 3" in tab.value(SHOWN)
    tab.press("Tab", "Enter")
    assert "Right." in tab.value(SHOWN)
    tab.press("ArrowRight", "Tab", "ArrowRight", "Enter")
    assert "At η = 0.875, the minimizer is 0.973. Try a higher η." in tab.value(SHOWN)  # ½ log 7
    tab.press("ArrowRight", "Enter")
    assert "It is η = 0.9" in tab.value(SHOWN) and "Right." in tab.value(SHOWN)


def test_a_hint_needs_no_wrong_try(tab):
    for hint in ("Differentiate.", "Solve for t."):
        tab.value("document.querySelector('.ask-hint').click()")
        assert hint in tab.value(SHOWN) and "Not yet" not in tab.value(SHOWN)


def test_the_recap_is_the_last_slide_and_the_last_page(tmp_path):
    deck = 'format = 3\ntitle = "D"\nrecap = "Keep this."\n[[step]]\ntitle = "T"\n'
    deck += 'scene.plots = ["loss"]'
    first, last = slide_texts(saved(tmp_path / "deck.pdf", deck))
    assert "Keep this." in last and "Keep this." not in first
    soup = BeautifulSoup(saved(tmp_path / "deck.html", deck).read_text("utf-8"), "html.parser")
    assert [each.text for each in soup.select("h2")] == ["T", "Recap"] and "Keep this." in soup.text


def test_giving_up_shows_the_answer(tab):
    tab.press("Tab", "Tab", "Tab", "Enter")
    assert "Here is the answer." in tab.value(SHOWN) and "0.549" in tab.value(SHOWN)
