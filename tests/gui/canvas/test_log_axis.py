import math

import pytest
from PySide6.QtTest import QTest
from pytest import approx


@pytest.fixture
def tail(open_window):
    """At η = 1 both the risk and the loss are exp(−t)."""
    return open_window(loss="exponential", eta=1, plots=["risk", "loss", "link"])


def switch(app, name):
    was = app.plot(name).content.log_y
    app.click(f"log_{name}")
    app.wait(lambda: app.plot(name).content.log_y != was)
    return app.plot(name)


def test_it_is_urged_at_the_endpoints_only(app):
    assert app["log_risk"].isVisible() and not app["log_link"].isVisible()
    for eta, urged in (("0", True), ("1/2", False), ("1", True)):
        app.type("eta", eta)
        app.wait(lambda urged=urged: (app["log_risk"].property("hue") == "blue") == urged)
        assert ("try a log axis" in app["log_risk"].text()) == urged


@pytest.mark.parametrize("name", ["risk", "loss"])
def test_a_click_draws_the_tail_as_a_straight_line(tail, name):
    plot = switch(tail, name)
    assert tail.scene.log == (name,) and tail[f"log_{name}"].isChecked()
    first, second, third = (plot.to_screen(t, math.exp(-t)) for t in (1, 3, 5))
    assert second.y() - first.y() == approx(third.y() - second.y())
    assert plot.axes.bottom() - third.y() > 0.15 * plot.axes.height()
    drawn = plot.grab().toImage().pixelColor(second.toPoint())
    assert drawn.blue() > drawn.red() + 60
    switch(tail, name)
    assert tail.scene.log == ()


@pytest.mark.parametrize("name", ["risk", "loss"])
def test_hover_and_zoom_use_true_values(tail, name):
    plot, spot = switch(tail, name), (4, math.exp(-4))
    pixel, before = plot.to_screen(*spot), plot.content.view
    QTest.mouseMove(plot.viewport(), pixel.toPoint())
    assert plot.hovered.x == approx(4, abs=0.1)
    assert plot.hovered.y == approx(math.exp(-plot.hovered.x))
    tail.scroll(name, *spot, 4)
    tail.wait(lambda: plot.content.view != before)
    assert before.bottom < plot.content.view.bottom < spot[1] < plot.content.view.top < before.top
    assert (plot.to_screen(*spot) - pixel).manhattanLength() < 4  # tick labels change width
    switch(tail, name)
    assert tail.scene.zoom == ()


def test_the_probes_tangent_lies_along_the_line(tail):
    plot = switch(tail, "risk")
    tail.drag("risk", (1, 0.1), (3, 0.1))
    tail.wait(lambda: tail.scene.probe == approx(3, abs=0.1))
    tangent = plot.content.mark("tangent")
    assert tangent.y == approx([math.exp(-t) for t in tangent.x])
