"""Each result draws its own plots."""

import pickle

import pytest

import scoreviz
from helpers.scores import T, Y


def titles(figure):
    return {each.get_text() for each in figure.findobj(lambda a: hasattr(a, "get_text"))}


def test_results_draw_themselves_even_after_pickling():
    explained = pickle.loads(pickle.dumps(scoreviz.explain(loss="hinge", plot="risk")))
    assert "Conditional risk" in titles(explained.figure())
    checked = pickle.loads(pickle.dumps(scoreviz.check_scores(T, Y)))
    figure = checked.figure(size="8x4in", title="My model")
    assert {"Reliability diagram", "My model"} <= titles(figure)
    assert figure.get_size_inches().tolist() == pytest.approx([8, 4])


def test_an_unknown_keyword_is_refused():
    with pytest.raises(scoreviz.InputError, match="stile"):
        scoreviz.explain().figure(stile="paper")
