"""Trains a scene without the layers above it."""

from scoreviz.core.progress import Progress
from scoreviz.model.training.result import train_model
from scoreviz.model.training.scene import TrainScene
from scoreviz.workspaces.training.result import training_of


def studied(start=TrainScene(), **options):  # noqa: B008 (a scene is immutable)
    return train_model(start.changed(**options), Progress())


def result_of(start=TrainScene(), **options):  # noqa: B008
    return training_of(start.changed(**options), Progress())


def said(result):
    """The findings, by code."""
    return {finding.code: finding for finding in result.findings}
