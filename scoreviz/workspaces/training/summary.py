"""A trained model's numbers as text: the key numbers and the caption."""

import math

from scoreviz.core.findings import Readout
from scoreviz.core.numbers import short_text
from scoreviz.model.link_choice import LinkFormula
from scoreviz.model.loss_choice import Formula
from scoreviz.model.specs import link_title
from scoreviz.model.training.data import PRESETS
from scoreviz.model.training.learners import MODELS
from scoreviz.model.training.metrics import ErrorMetrics
from scoreviz.model.training.result import TrainingResult
from scoreviz.model.training.scene import TrainScene
from scoreviz.notation import names, text
from scoreviz.notation.inline import marked, of_score

ERROR_RATE = (
    "The error rate is how often the score's sign is the wrong class, on fresh points. "
    "The Bayes error is the lowest that it can be."
)
MEAN_ERROR = "The mean error is the average distance of the reported probability from η(x)."
EXCESS_RISK = "The excess risk is the mean loss on fresh points, less that of the minimizer t*."


def percent(share: float) -> str:
    """Write a proportion as a percentage with one decimal."""
    return f"{share:.1%}"


def amount(error: float) -> str:
    """Write an error or a risk to the three decimals that are known."""
    if math.isinf(error):
        return "∞"
    return text.number(error) if abs(error) >= 1000 else f"{error:z.3f}".replace("-", "−")


def link_name(trained: TrainingResult) -> str:
    """Return the name of the chosen link, as in 'logistic link'."""
    return f"{text.in_sentence(link_title(trained.scene.link.name))} link"


def loss_name(trained: TrainingResult) -> str:
    """Return the name of the loss, as in 'exponential loss', or its formula if it was typed."""
    if isinstance(trained.scene.loss, Formula):
        return f"the loss {text.formula_plain(trained.pair.loss.full_formula)}"
    return names.loss_name(trained.pair.loss)


def key_numbers(trained: TrainingResult, errors: ErrorMetrics) -> tuple[Readout, Readout, Readout]:
    """Return the error rate, the matching link's error, and the chosen link's or excess risk."""
    best = f"Bayes error {percent(errors.bayes_error)}"
    rate = Readout("error rate", percent(errors.error_rate), best, ERROR_RATE)
    matched = Readout("matching link", "none", "for this loss", MEAN_ERROR)
    if errors.matched_error is not None:
        matched = matched._replace(value=amount(errors.matched_error), note="mean error")
    if errors.probability_error is None or trained.pair.matched:
        third = Readout("excess risk", amount(errors.excess_risk), "above t*", EXCESS_RISK)
    else:
        third = Readout(
            link_name(trained), amount(errors.probability_error), "mean error", MEAN_ERROR
        )
    return rate, matched, third


def data_title(scene: TrainScene) -> str:
    """Return the name of the true curve η(x)."""
    if scene.curve:
        return "Dragged curve"
    return f"η(x) = {scene.truth}" if scene.truth else PRESETS[scene.data].title


def _data_words(scene: TrainScene) -> str:
    words = [data_title(scene), f"{scene.points:,} points", f"seed {scene.seed}"]
    if scene.noise:
        words.append(f"{100 * scene.noise:g}% label noise")
    if count := len(scene.outliers):
        words.append(f"{count} outlier" if count == 1 else f"{count} outliers")
    return ", ".join(words)


def _model_words(scene: TrainScene) -> str:
    kind, used = MODELS[scene.model], scene.settings
    settings = [f"{kind.capacity.name} = {used.capacity:,}"] if kind.capacity else []
    if used.penalty:
        settings.append(f"penalty = {used.penalty:g}")
    return f"{kind.title} ({', '.join(settings)})" if settings else kind.title


def caption(trained: TrainingResult, step: int | None = None) -> str:
    """Describe the scene in two sentences, at this step or else the one that the scene shows."""
    scene, step = trained.scene, trained.step if step is None else step
    losses = (
        "the loss " * isinstance(each.scene.loss, Formula)
        + names.figure_name(each.scene.loss, each.pair.loss)
        for each in filter(None, (trained, trained.compared))
    )
    training = f"{_model_words(scene)}, trained with {' and with '.join(losses)}"
    if scene.weight != 1:
        training += f", class weight {short_text(scene.weight)}"
    if trained.pair.link:
        settings = str(scene.link).partition(":")[2]
        if isinstance(scene.link, LinkFormula):
            settings = of_score("q") + marked(trained.pair.link.formula)
        training += f", read with the {link_name(trained)}" + (f" ({settings})" if settings else "")
    if step < trained.run.steps:
        training += f", at step {step:,} of {trained.run.steps:,}"
    return f"{_data_words(scene)}. {training}."
