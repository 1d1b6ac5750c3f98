"""Results and figures show themselves through IPython's own formatter."""

import io
from base64 import b64decode

import numpy as np
import pytest
from bs4 import BeautifulSoup
from IPython.core.formatters import DisplayFormatter
from PIL import Image

import scoreviz

NAME = "<b>$x$ & y</b>"


def checked():
    random = np.random.default_rng(0)
    scores = random.normal(size=300)
    labels = np.where(scores + random.logistic(size=300) > 0, "1", "0").astype(object)
    labels[:3] = NAME
    return scoreviz.check_scores(scores, labels, skip_labels=[NAME], using="logistic")


def is_drawn(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("L")).std() > 5


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: scoreviz.explain(eta=0.75, loss="exponential", link="logistic"), "0.634"),
        (lambda: scoreviz.train(points=50, plots=["probability"]), "Excess risk"),
        (scoreviz.explain_classes, "softmax"),
        (checked, NAME),
    ],
)
def test_a_result_shows_its_text_and_its_figure(make, words):
    result = make()
    shown, _ = DisplayFormatter().format(result)
    page = BeautifulSoup(shown["text/html"], "html.parser")
    assert [tag.name for tag in page.find_all()] == ["pre", "img"]
    assert page.pre.text == shown["text/plain"] == str(result)
    assert words in page.pre.text
    assert is_drawn(b64decode(page.img["src"].removeprefix("data:image/png;base64,")))


def test_a_figure_shows_itself_with_no_magic_command():
    shown, sizes = DisplayFormatter().format(scoreviz.figure(plots=["risk"], size="4x3in"))
    png = shown["image/png"]
    assert is_drawn(png if isinstance(png, bytes) else b64decode(png))
    assert sizes["image/png"] == {"width": 480}


def test_a_terminal_gets_only_the_text():
    formatter = DisplayFormatter()
    formatter.active_types = ["text/plain"]
    result = scoreviz.explain()
    assert formatter.format(result)[0] == {"text/plain": str(result)}
