"""The built-in classifiers of features. Scaling is in the pipeline, so each fold fits its own."""

from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from eegleak.models.forest import Forest
from eegleak.models.logistic import Logistic


def logistic() -> Pipeline:
    return make_pipeline(StandardScaler(), Logistic())


def svm() -> Pipeline:
    return make_pipeline(StandardScaler(), SVC(class_weight="balanced"))


def forest(trees: int = 300, seed: int | None = None) -> Forest:
    """Since scikit-learn 1.9, "balanced" resamples the classes, which is not the study's forest."""
    return Forest(trees, class_weight="balanced_subsample", random_state=seed)


def boosting() -> HistGradientBoostingClassifier:
    """Stopping early on windows of the training people would reward recognising them."""
    return HistGradientBoostingClassifier(class_weight="balanced", early_stopping=False)
