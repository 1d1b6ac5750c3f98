"""A rough analysis, at once, of a scene whose typed losses have only changed their parameters."""

from dataclasses import replace

from scoreviz.model.analysis import Analysis, analyze
from scoreviz.model.formula.draft import draft_loss
from scoreviz.model.losses.choice import Formula, LossChoice, loss_for, read_formula
from scoreviz.model.losses.loss import Loss
from scoreviz.model.scene import Scene


def drafted(scene: Scene, verified: Analysis) -> Analysis | None:
    """None if no parameter differs from the verified scene's, or if a formula itself does."""
    known: dict[LossChoice, Loss] = {rival.choice: rival.pair.loss for rival in verified.rivals}
    known[verified.scene.loss] = verified.loss
    kin = {replace(f, settings=()): loss for f, loss in known.items() if isinstance(f, Formula)}
    moved = [formula for formula in scene.typed if formula not in known]
    for formula in moved:
        like = kin.get(replace(formula, settings=()))
        if (loss := like and draft_loss(read_formula(formula), like)) is None:
            return None
        known[formula] = loss
    return analyze(scene, lambda choice: known.get(choice) or loss_for(choice)) if moved else None
