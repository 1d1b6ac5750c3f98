"""The entry point of the model check."""

from scoreviz.core.errors import InputError
from scoreviz.core.progress import Progress
from scoreviz.model.calibration.binary import BinaryCalibration
from scoreviz.model.calibration.dataset import Dataset
from scoreviz.model.calibration.multiclass import MulticlassCalibration

AnyCalibration = BinaryCalibration | MulticlassCalibration


def calibrate(dataset: Dataset, progress: Progress, using: str | None = None) -> AnyCalibration:
    """Judge the map in use, advise a map, and name the likely cause of any fault.

    Parameters
    ----------
    dataset : Dataset
        The held-out rows, which are not changed.
    progress : Progress
        Is told how far the work is, and can cancel it.
    using : str, optional
        The map in use. For two classes it is a link as `--link` takes it, `probability`,
        `log_probability` or `none`. For more it is `softmax`, `sigmoid`, `probability` or
        `log_probability`, perhaps with a temperature, as in `softmax:temperature=2`. By default,
        scores in [0, 1] are taken as they stand, and others go through σ(t) or a softmax.

    Raises
    ------
    InputError
        If there are no rows, or `using` is no map for these scores.
    """
    if not len(dataset.y):
        raise InputError("No row has both a score and a label.")
    judge = BinaryCalibration if dataset.is_binary else MulticlassCalibration
    return judge(dataset, progress, using)
