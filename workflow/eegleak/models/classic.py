"""Two of the study's classifiers. Scaling is inside the pipeline, so it is fitted on each fold."""

from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from eegleak.models.logistic import Logistic


def logistic() -> Pipeline:
    return make_pipeline(StandardScaler(), Logistic())


def svm() -> Pipeline:
    return make_pipeline(StandardScaler(), SVC(class_weight="balanced"))
