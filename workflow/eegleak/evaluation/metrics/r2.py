"""R² under the names that the targets import."""

from eegleak.evaluation.metrics.of_numbers import r2, r2_influence

score, influence = r2, r2_influence
