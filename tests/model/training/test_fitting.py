import numpy as np
import pytest

from helpers.learning import GRID, TRUTHS, drawn, fitted, loss_of
from scoreviz.core.errors import InputError
from scoreviz.core.progress import Cancelled, Progress
from scoreviz.model.specs import catalogue_specs
from scoreviz.model.training.scene import MODELS, TrainScene

FLEXIBLE = ["bins", "smooth", "boosting", "network"]
SLOPED = ["line", "smooth", "boosting", "network"]
LOSSES = [str(spec) for spec in catalogue_specs() if spec.name != "zero_one"]


def error(run, loss, truth):
    return np.abs(
        loss_of(loss).loss.link.probability(run.scores(GRID)) - TRUTHS[truth](GRID)
    ).mean()


@pytest.mark.parametrize("model", FLEXIBLE)
@pytest.mark.parametrize("truth", ["rising", "wave", "bumps", "rare"])
def test_much_data_finds_a_smooth_eta(model, truth):
    steps = 70 if model == "network" else None  # it is near enough long before it stops
    for seed, loss in enumerate(["logistic", "exponential", "squared", "focal", "cloglog"]):
        run = fitted(model, loss, *drawn(20_000, truth, seed), seed=seed, steps=steps)
        assert error(run, loss, truth) < 0.03


@pytest.mark.parametrize("model", FLEXIBLE)
def test_much_capacity_on_few_points_overfits(model):
    x, y = drawn(60, "wave")
    run = fitted(model, "logistic", x, y, capacity=MODELS[model].capacity.most)
    eta = TRUTHS["wave"](x)
    assert run.risk_at(-1) < -np.log(np.where(y, eta, 1 - eta)).mean() / 2
    assert error(run, "logistic", "wave") > 0.2


@pytest.mark.parametrize("loss", [*LOSSES, "max(0, 1-t); negative=exp(t)"])
def test_every_model_trains_under_every_loss(loss):
    x, y = drawn(150, "bumps")
    exact = loss_of(loss).loss
    for model in MODELS:
        run = fitted(model, loss, x, y, weight=2, penalty=None, steps=60)
        scores = run.scores(x)
        assert not np.isnan(scores).any()
        assert not run.scores(x, 0).any()
        assert len(run.states) == run.steps + 1 <= 61
        assert run.risk_at(-1) < run.risk_at(0) or loss == "perceptron"
        if np.isfinite(scores).all():
            positive, negative = exact.terms(scores)
            assert run.risk_at(-1) == pytest.approx(np.where(y, 2 * positive, negative).mean())


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("loss", ["logistic", "exponential", "hinge", "savage"])
@pytest.mark.parametrize(
    ("x", "y"),
    [
        (np.linspace(-2, 2, 10), np.zeros(10)),
        (np.ones(10), np.arange(10) % 3 == 0),
        (np.r_[np.linspace(-2, 2, 10), 1e6], np.r_[np.arange(10) > 4, 0]),
    ],
    ids=["one class", "one x", "far outlier"],
)
def test_awkward_samples_give_no_nan(model, loss, x, y):
    run = fitted(model, loss, x, y, steps=100)
    assert not np.isnan(run.scores(np.r_[GRID, x])).any()
    assert run.risk_at(-1) <= run.risk_at(0)


@pytest.mark.parametrize("model", MODELS)
def test_separable_data_diverges_only_where_the_best_score_is_unattained(model):
    x, y = drawn(100, "separable")
    assert fitted(model, "exponential", x, y).ending.kind == "diverging"
    assert fitted(model, "squared_hinge", x, y).ending.kind != "diverging"
    assert fitted(model, "exponential", x, y, penalty=0.01).ending.kind != "diverging"


@pytest.mark.parametrize("model", SLOPED)
@pytest.mark.parametrize("loss", ["zero_one", "1 if t <= 0 else 0", "exp(-t^2)"])
def test_a_loss_without_a_useful_slope_is_refused(model, loss):
    with pytest.raises(InputError, match=r"level.*'bins' needs no slope"):
        fitted(model, loss, *drawn(50))


def test_a_loss_that_is_not_convex_gives_only_a_local_minimum():
    assert fitted("line", "savage", *drawn(500)).ending.kind == "local_minimum"


@pytest.mark.parametrize("model", SLOPED)
def test_a_short_run_is_the_start_of_a_long_one_and_unfinished(model):
    x, y = drawn(500, "bumps")
    short, long = (fitted(model, "logistic", x, y, steps=steps) for steps in (3, None))
    assert (short.steps, short.ending.kind) == (3, "unfinished")
    assert np.array_equal(short.scores(GRID), long.scores(GRID, 3))


@pytest.mark.parametrize("model", ["line", "smooth", "network"])
def test_a_run_moves_in_small_steps(model):
    run = fitted(model, "logistic", *drawn(1000), penalty=None)
    frames = np.tanh([run.scores(GRID, step) / 2 for step in range(run.steps + 1)])
    assert run.steps >= 30
    assert np.abs(np.diff(frames, axis=0)).mean(axis=1).max() < 0.05


@pytest.mark.parametrize("model", MODELS)
def test_row_weights_count_as_repeats(model):
    x, y = drawn(80, "wave")
    counts = np.arange(80) % 3
    options = {"capacity": 4, "penalty": 0.01}
    weighed = fitted(model, "logistic", x, y, rows=counts, **options)
    repeated = fitted(model, "logistic", x.repeat(counts), y.repeat(counts), **options)
    assert weighed.scores(GRID) == pytest.approx(repeated.scores(GRID), abs=1e-5)
    for step in (0, -1):
        assert weighed.risk_at(step) == pytest.approx(repeated.risk_at(step))


@pytest.mark.parametrize("model", MODELS)
def test_a_fit_can_be_cancelled_midway(model):
    reached = []
    progress = Progress(lambda fraction: (reached.append(fraction), progress.cancel()))
    with pytest.raises(Cancelled):
        fitted(model, "logistic", *drawn(500), progress=progress)
    assert reached[-1] < 1


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model": "tree"}, "Unknown model"),
        ({"capacity": 101}, "from 2 to 100"),
        ({"penalty": float("nan")}, "penalty"),
        ({"steps": 0}, "steps"),
    ],
)
def test_options_past_the_limits_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        TrainScene().changed(**settings)
