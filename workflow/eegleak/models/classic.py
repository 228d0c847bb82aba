"""The study's three classifiers. Scaling is inside the pipeline, so it is fitted on each fold."""

from sklearn.ensemble import RandomForestClassifier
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


def forest() -> RandomForestClassifier:
    # "balanced" resamples the classes since scikit-learn 1.9, which is not the study's forest.
    return RandomForestClassifier(300, class_weight="balanced_subsample")
