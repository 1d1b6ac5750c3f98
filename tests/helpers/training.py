"""Trains a scene without the layers above it."""

from scoreviz.core.progress import Progress
from scoreviz.report.train.result import training_of
from scoreviz.train.scene import TrainScene
from scoreviz.train.study import study


def studied(start=TrainScene(), **options):  # noqa: B008 (a scene is immutable)
    return study(start.changed(**options), Progress())


def result_of(*start, **options):
    return training_of(studied(*start, **options), Progress())


def said(result):
    """The findings, by code."""
    return {finding.code: finding for finding in result.findings}
