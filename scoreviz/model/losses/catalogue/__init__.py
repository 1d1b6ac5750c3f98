"""The built-in losses, one block each. The tests verify what each declares."""

from scoreviz.model.losses.catalogue import margin, two_sided
from scoreviz.model.losses.catalogue.entry import LOSSES, Parameter

__all__ = ["LOSSES", "Parameter", "margin", "two_sided"]
