"""A trained model's numbers as text: the key numbers and the caption."""

import math

from scoreviz.core.findings import Readout
from scoreviz.core.numbers import short_text
from scoreviz.model.link_choice import LinkFormula
from scoreviz.model.loss_choice import Formula
from scoreviz.model.specs import link_title
from scoreviz.model.training.data import PRESETS
from scoreviz.model.training.result import TrainingResult
from scoreviz.model.training.scene import MODELS, TrainScene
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


def key_numbers(trained: TrainingResult) -> tuple[Readout, Readout, Readout]:
    """Return the error rate, the matching link's error, and the chosen link's or excess risk."""
    rate, bayes, excess, chosen, matched, _ = trained.errors
    first = Readout("error rate", percent(rate), f"Bayes error {percent(bayes)}", ERROR_RATE)
    second = Readout("matching link", "none", "for this loss", MEAN_ERROR, "muted")
    if matched is not None:
        second = Readout("matching link", amount(matched), "mean error", MEAN_ERROR, "blue")
    third = Readout("excess risk", amount(excess), "above t*", EXCESS_RISK)
    if chosen is not None and not trained.pair.matched:
        third = Readout(link_name(trained), amount(chosen), "mean error", MEAN_ERROR, "orange")
    return first, second, third


def _data_words(scene: TrainScene) -> str:
    title = f"η(x) = {scene.truth}" if scene.truth else PRESETS[scene.data].title
    words = ["Dragged curve" if scene.curve else title]
    words += [f"{scene.points:,} points", f"seed {scene.seed}"]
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


def caption(trained: TrainingResult) -> str:
    """Describe the scene in two sentences."""
    scene = trained.scene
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
    if not trained.is_final:
        training += f", at step {trained.step:,} of {trained.run.steps:,}"
    return f"{_data_words(scene)}. {training}."
