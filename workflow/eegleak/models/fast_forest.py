"""The forest under the name that the validation imports."""

from eegleak.models.classic import forest

BalancedForest = forest
