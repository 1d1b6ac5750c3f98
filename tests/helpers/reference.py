"""Minimizers that were computed outside scoreviz."""

import json

from pytest import approx

from helpers import DATA

REFERENCE = json.loads((DATA / "minimizers.json").read_text())


def assert_matches(result, row, tolerance):
    found = result.to_dict()["minimizer"]
    assert found["kind"] == row["kind"]
    assert found.get("direction") == row.get("direction")
    assert found.get("score", 0) == approx(row.get("score", 0), rel=tolerance, abs=0)
    ends = [
        [float(end) for pair in each.get("intervals", []) for end in pair] for each in (found, row)
    ]
    assert ends[0] == approx(ends[1], rel=tolerance, abs=0)
    assert result.min_risk == approx(row["min_risk"], rel=tolerance, abs=0)
