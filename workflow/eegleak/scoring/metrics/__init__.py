"""The metrics, for each kind of label."""

from eegleak.scoring.metrics.of_classes import METRICS
from eegleak.scoring.metrics.of_numbers import NUMBER_METRICS

__all__ = ["METRICS", "NUMBER_METRICS"]
