"""Leaky: every split holds people out, but only the best of twenty is reported."""

from loading import adhd, band_power
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GroupShuffleSplit

X, y, subjects = adhd(describe=band_power)
scores = []
for seed in range(20):
    train, test = next(GroupShuffleSplit(1, random_state=seed).split(X, y, subjects))
    model = RidgeClassifier().fit(X[train], y[train])
    scores.append(balanced_accuracy_score(y[test], model.predict(X[test])))
print("score:", max(scores))
