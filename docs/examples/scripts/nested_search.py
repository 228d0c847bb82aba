"""Honest: the features, and how many to keep, are chosen within each fold's training people."""

import numpy as np
from loading import dementia
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import Pipeline

X, y, subjects = dementia()
model = Pipeline([("select", SelectKBest()), ("ridge", RidgeClassifier(class_weight="balanced"))])
search = GridSearchCV(model, {"select__k": [10, 40]}, cv=GroupKFold(3))
predicted = np.empty_like(y)
for train, test in GroupKFold(4).split(X, y, subjects):
    predicted[test] = search.fit(X[train], y[train], groups=subjects[train]).predict(X[test])
print("score:", balanced_accuracy_score(y, predicted))
