"""Two of the study's classifiers. Scaling is inside the pipeline, so it is fitted on each fold."""

from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


def logistic() -> Pipeline:
    return make_pipeline(
        StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=5000)
    )


def svm() -> Pipeline:
    return make_pipeline(StandardScaler(), SVC(class_weight="balanced"))
