"""Adding, editing, moving and deleting the steps of a lesson file."""

import shutil
import tomllib
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfReader

from helpers import DATA
from helpers.decks import add_step
from scoreviz import InputError
from scoreviz.app.workspaces import WORKSPACES
from scoreviz.core.progress import Progress
from scoreviz.lessons.export import save_lesson
from scoreviz.lessons.reader import open_lesson
from scoreviz.lessons.writer import rewrite
from scoreviz.model.multiclass.scene import ClassScene
from scoreviz.model.scene import Scene
from scoreviz.model.training.scene import TrainScene
from scoreviz.notation.prose import formulas_in, paragraphs
from scoreviz.workspaces.calibration.scene import CheckScene, Source

SCENES = [
    Scene(),
    Scene().changed(eta="1/3", precision="float16", plots=Scene.plots, probe=-1e-7, terms=False),
    Scene().changed(formula=r"\exp(-a t)", set={"a": 2}, compare=["hinge"], enlarged="psi"),
    Scene().changed(probe=0, zoom={"risk": (-1.5, 2, 0.1, 3)}, log="risk", weight=4),
    TrainScene().changed(truth="0.3", outliers="1:-1", step=0, penalty=0).with_handle(2, 0.7),
    ClassScene().changed(eta="1:1:1:4", loss="focal", link="softmax:temperature=2"),
    CheckScene(),
]


def test_scenes_of_every_kind_come_back(tmp_path):
    for scene in SCENES:
        add_step(tmp_path / "Week 1.toml", "Title", "", scene)
    lesson = open_lesson(tmp_path / "Week 1.toml", WORKSPACES)
    assert lesson.title == "Week 1" and [step.scene for step in lesson.steps] == SCENES


@settings(max_examples=40)
@given(st.text("'\"\\\n\t #=[]é𝑡\x7f\u2028", max_size=8))
def test_any_title_comes_back(tmp_path_factory, title):
    path = tmp_path_factory.mktemp("deck") / "a.toml"
    assert add_step(path, title, "", Scene()).steps[0].title == title


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_what_the_file_held_stays(tmp_path, newline):
    old = f"\ufeff{(DATA / 'format-1.toml').read_text('utf-8')}# my note".replace("\n", newline)
    (path := tmp_path / "a.toml").write_bytes(old.encode())
    add_step(path, "Plain", "Just words.", Scene())
    added = f'lesson"{newline}plain = true{newline}scene_format = 2'
    upgraded = old.replace("format = 1", "format = 3").replace('lesson"', added, 1)
    assert path.read_bytes().startswith(upgraded.encode())
    assert path.read_bytes().count(b"\n") == path.read_bytes().count(newline.encode())


def test_format_1_text_stays_as_written_when_the_file_is_upgraded(tmp_path):
    old = '# Mine\nformat = 1  # old\ntitle = "x"\n[[step]]\ntitle = "y"\ntext = "$a$ *b* c^{2}"\n'
    (path := tmp_path / "a.toml").write_text(old)
    before = open_lesson(path, WORKSPACES).steps[0]
    add_step(path, "Points", "A *new* one:\n$\\eta$", TrainScene())
    first, second = open_lesson(path, WORKSPACES).steps
    assert paragraphs(first.text) == paragraphs(before.text)
    assert [each.text for each in formulas_in(second.text)] == [r"\eta"]
    head = '3  # old\ntitle = "x"\nplain = true\nscene_format = 2'
    assert path.read_text().startswith(old.replace('1  # old\ntitle = "x"', head))


def test_a_title_that_looks_like_the_format_is_left_alone(tmp_path):
    (path := tmp_path / "a.toml").write_text("title = '''\nformat = 1\n'''\nformat = 1")
    assert add_step(path, "Mine", "", Scene()).title == "format = 1\n"
    assert tomllib.loads(path.read_text())["format"] == 3


def test_a_data_file_is_copied_beside_the_lesson_once(tmp_path):
    (tmp_path / "logreg.csv").write_text("another file")
    source = Source(DATA / "scores/logreg.csv", score="score", skip_labels=("x",), using="probit")
    scene = CheckScene(source=source, threshold=0.3)
    for _ in range(2):
        add_step(tmp_path / "a.toml", "Mine", "", scene)
    moved = shutil.move(tmp_path, f"{tmp_path}-moved")
    found = open_lesson(folder := type(tmp_path)(moved) / "a.toml", WORKSPACES).steps[1].scene
    assert {each.name for each in folder.parent.iterdir()} == {
        "a.toml",
        "logreg.csv",
        "logreg-2.csv",
    }
    assert found.source.path.read_bytes() == source.path.read_bytes()
    assert replace(found, source=replace(found.source, path=source.path, opening=0)) == scene


@pytest.mark.parametrize(
    ("old", "text", "cause"),
    [
        ("[project]\nname = 'x'", "", "not a lesson"),
        ('format = 2\ntitle = "x"\nstep = [{ title = "y" }]', "", r"\[\[step\]\]"),
        ('format = 2\ntitle = "x"\n' + '[[step]]\ntitle = "y"\n' * 100, "", "100 steps"),
        ('format = 2\ntitle = "x"', r"$\frac{1$", "brace"),
    ],
    ids=["other file", "inline steps", "full", "bad formula"],
)
def test_a_refusal_changes_nothing(tmp_path, old, text, cause):
    (path := tmp_path / "a.toml").write_text(old)
    with pytest.raises(InputError, match=cause):
        add_step(path, "Mine", text, CheckScene(source=Source(DATA / "scores/logreg.csv")))
    assert path.read_text() == old and list(tmp_path.iterdir()) == [path]


TRICKY = """format = 3
title = "x"

# About A
[[step]]
title = "A"
text = '''
[[step]]
# no comment'''
[[ step ]]  # B
title = "B"
question = "Which?"
scene.eta = 0.50  # a half
[[step.choices]]
text = "Yes"
right = true
[[step.choices]]
text = "No"

# Part two

[[step]]
title = "C"
[step.scene]
# Keep this loss
loss = "hinge"
"""


@pytest.fixture(params=["\n", "\r\n"])
def tricky(tmp_path, request):
    (path := tmp_path / "a.toml").write_text(TRICKY, newline=request.param)
    return path, open_lesson(path, WORKSPACES).steps


def test_moving_keeps_every_line_and_every_table(tricky):
    path, steps = tricky
    rewrite(path, WORKSPACES, lambda draft: draft.move(0, steps[0], 2))
    a, b, c = tomllib.loads(TRICKY)["step"]
    assert tomllib.loads(path.read_text())["step"] == [b, c, a]
    assert sorted(path.read_text().split()) == sorted(TRICKY.split())
    assert '# About A\n[[step]]\ntitle = "A"' in path.read_text()


def test_deleting_finds_a_step_that_has_moved_and_keeps_the_comments_after_it(tricky):
    path, steps = tricky
    left = rewrite(path, WORKSPACES, lambda draft: draft.delete(0, steps[1])).steps
    assert [step.title for step in left] == ["A", "C"]
    assert "# Part two" in path.read_text() and "choices" not in path.read_text()


@pytest.mark.parametrize("index", range(3))
def test_editing_keeps_questions_and_comments(tricky, index):
    path, steps = tricky
    scene = Scene().changed(eta="1/3", loss="hinge", zoom={"risk": (0, 1, 0, 1)})
    new = {"title": "New", "text": (text := "$\\eta$\nit's'")}
    after = rewrite(path, WORKSPACES, lambda d: d.edit(index, steps[index], scene, **new)).steps
    assert (after[index].title, after[index].text, after[index].scene) == ("New", text, scene)
    assert [step.question for step in after] == [step.question for step in steps]
    for comment in ("# About A", "# B", "# a half", "# Part two", "# Keep this loss"):
        assert comment in path.read_text()


def test_a_step_with_a_question_cannot_become_text_alone(tricky):
    path, steps = tricky
    with pytest.raises(InputError, match="text alone cannot have"):
        rewrite(path, WORKSPACES, lambda draft: draft.edit(1, steps[1], None, text_only=True))
    assert path.read_text() == TRICKY


def test_text_alone_is_exported_without_a_figure(tmp_path):
    text = "These words would not fit on one line of the narrow column beside a figure."
    lesson = add_step(tmp_path / "a.toml", "Today", text, None)
    for name in ("a.pdf", "a.html"):
        save_lesson(lesson, tmp_path / name, {}, Progress())
    (slide,) = PdfReader(tmp_path / "a.pdf").pages
    assert [" ".join(line.split()) for line in slide.extract_text().splitlines()] == [
        "Today",
        text,
        "a · 1 of 1",
    ]
    article = BeautifulSoup((tmp_path / "a.html").read_text("utf-8"), "html.parser").article
    assert text in article.text and not article.select_one(".picture").contents
