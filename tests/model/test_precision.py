"""Typed losses neither depend on FLINT's global precision nor change it."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from math import log, sqrt

import pytest
from flint import ctx
from pytest import approx

from helpers.process import python
from scoreviz import InputError, explain
from scoreviz.model.formula.balls import precision

# Run in a process of its own, so that imports and caches start afresh.
_RESULTS = """
import flint, numpy as np
flint.ctx.prec = before
from scoreviz import explain
from scoreviz.model.formula.typed_loss import constant_value
from scoreviz.model.loss_choice import Formula, loss_for
from scoreviz.model.losses.properties import psi
assert flint.ctx.prec == before
flint.ctx.prec = after
scores = np.array([-1e4, -800, -3.3, -1, -0.3, 0, 0.3, 0.7, 1, 3.3, 800, 1e4])
results = {"constant": constant_value("log(3)/2")}
for formula in [
    "exp(-t)", "max(0, 1 - t/3)", "1.1 - tanh(t)", "max(0, 0.7 - t)^2", "log1p(e^t) - t",
    "if(t < 0.3, 1.3 - t/7, 0.1)", "sigmoid(-t)^2 * softplus(-t)", "(1 - t)^2 + abs(t)/3",
]:
    loss = loss_for(Formula(formula))
    results[formula] = {
        "explained": [explain(formula=formula, eta=eta).to_dict() for eta in (0.75, 0.5, 1e-9, 1)],
        "shape": [loss.kinks, loss.jumps, loss.sticking, loss.chord, loss.scale],
        "etas": sorted(map(str, loss.critical_etas)),
        "curves": [loss.value(scores).tolist(), loss.derivative(scores).tolist()],
        "link": loss.link and loss.link.probability(scores).tolist(),
        "psi": psi(loss, np.array([0.1, 0.6])).tolist(),
    }
assert flint.ctx.prec == after
"""


def results_at(before_import, after_import):
    start = f"import gc, json; gc.disable(); before, after = {before_import}, {after_import}"
    finished = python("-c", f"{start}{_RESULTS}print(json.dumps(results, indent=1))")
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


@pytest.fixture(scope="module")
def usual_results():
    """These need no process of their own, as this one has the usual precision."""
    assert ctx.prec == 53
    names = {"before": 53, "after": 53}
    exec(_RESULTS, names)
    return json.dumps(names["results"], indent=1)


@pytest.fixture
def host():
    usual = ctx.prec
    yield ctx
    ctx.prec = usual


@pytest.mark.parametrize("precisions", [(2, 2), (53, 20), (5000, 5000)], ids=str)
def test_results_are_the_same_at_any_precision_of_the_host(usual_results, precisions):
    printed = results_at(*precisions)
    assert printed.splitlines() == usual_results.splitlines()
    results = json.loads(printed)
    assert results["constant"] == approx(log(3) / 2, rel=1e-15)
    for formula, score, risk in [("exp(-t)", log(3) / 2, sqrt(3) / 2), ("max(0, 1 - t/3)", 3, 0.5)]:
        found = results[formula]["explained"][0]
        assert (found["minimizer"]["score"], found["min_risk"]) == approx((score, risk), rel=1e-13)


def test_threads_that_solve_or_fail_leave_the_hosts_precision(host):
    host.prec = 7
    with ThreadPoolExecutor(3) as pool:
        risks = pool.map(lambda k: explain(formula=f"exp(-t/{k}.125)").min_risk, range(3))
        with pytest.raises(InputError, match="undefined"):
            explain(formula="log(t)")
        assert list(risks) == approx([sqrt(3) / 2] * 3, rel=1e-14)
    assert host.prec == 7


def test_a_precision_that_the_host_sets_during_a_solve_is_kept(host):
    with precision(96):
        setter = threading.Thread(target=setattr, args=(host, "prec", 20))
        setter.start()
        setter.join()
        with precision(448):
            assert host.prec == 448
        assert host.prec == 96
    assert host.prec == 20
