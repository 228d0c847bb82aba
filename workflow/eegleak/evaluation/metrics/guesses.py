"""`NumericPredictions` under the name that other packages import."""

from eegleak.evaluation.metrics.weighted import NumericPredictions

Guesses = NumericPredictions
