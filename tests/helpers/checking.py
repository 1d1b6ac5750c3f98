"""What a clean file gives, for comparing other forms of it."""

from pytest import approx

from helpers.scores import T, Y
from scoreviz import check_scores

CLEAN = check_scores(T, Y)


def assert_clean(found, skipped=0):
    assert isinstance(found, dict), found
    assert (found["rows"], found["positives"], found["skipped"]) == (600, CLEAN.positives, skipped)
    assert found["slope"] == approx(CLEAN.slope, rel=1e-9)
