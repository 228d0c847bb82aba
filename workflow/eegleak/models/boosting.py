"""Gradient-boosted trees on binned features: the nonlinear model for large cohorts.

scikit-learn would stop early on random windows of the training people, which rewards recognising
them. So the number of rounds is fixed.
"""

from sklearn.ensemble import HistGradientBoostingClassifier


def boosting() -> HistGradientBoostingClassifier:
    return HistGradientBoostingClassifier(class_weight="balanced", early_stopping=False)
