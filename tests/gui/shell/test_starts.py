"""The three starts of the first screen."""

from fractions import Fraction

import pytest
from PySide6.QtWidgets import QWidget

import scoreviz


def offers(window):
    return any(bar.isVisibleTo(window) for bar in window.findChildren(QWidget, "starts"))


@pytest.fixture
def new_user(app):
    app.window.presentation.centre.offer_starts()
    app.wait(lambda: offers(app.window))
    return app


@pytest.mark.parametrize(
    ("start", "eta", "loss", "link"),
    [
        ("start_mismatch", Fraction(3, 4), "exponential", "logistic"),
        ("start_endpoint", 1, "exponential", "matched"),
        ("close_starts", Fraction(3, 4), "logistic", "matched"),
    ],
)
def test_a_start_is_offered_until_it_is_taken(new_user, open_window, start, eta, loss, link):
    new_user.click(start)
    scene = new_user.scene
    assert (scene.eta, scene.loss.name, scene.link.name) == (eta, loss, link)
    later = open_window().window
    later.presentation.centre.offer_starts()
    assert not offers(new_user.window) and not later.findChild(QWidget, "starts")


def test_the_lessons_are_a_start(new_user):
    new_user.click("start_lessons")
    new_user.wait(lambda: new_user.window.lessons.lesson)
    assert not offers(new_user.window)


def test_the_starts_stay_on_the_first_tab_and_out_of_a_presentation(new_user):
    for there, back in (("present", ["present"]), ("switch", ["switch"] * 3)):
        new_user.menu(there)
        assert not offers(new_user.window)
        for action in back:
            new_user.menu(action)
        assert offers(new_user.window)


@pytest.mark.parametrize("options", [{}, {"eta": "3/4"}])
def test_asking_for_a_scene_skips_the_starts(open_window, options):
    window = scoreviz.show(**options)
    assert offers(window) == (not options)
    window.close()
