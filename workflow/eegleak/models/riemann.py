"""Tangent-space classification of covariances (Barachant et al. 2012)."""

from pyriemann.tangentspace import TangentSpace
from sklearn.pipeline import Pipeline, make_pipeline

from eegleak.models.classic import logistic


def riemann() -> Pipeline:
    """The reference point is the mean of the training fold's covariances."""
    return make_pipeline(TangentSpace(metric="riemann"), logistic())
