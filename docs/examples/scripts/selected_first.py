"""Leaky: people are held out, but their labels helped to select the features."""

from loading import adhd, band_power
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GroupKFold, cross_val_predict

X, y, subjects = adhd(describe=band_power)
X = SelectKBest(k=10).fit_transform(X, y)
predicted = cross_val_predict(RidgeClassifier(), X, y, groups=subjects, cv=GroupKFold(5))
print("score:", balanced_accuracy_score(y, predicted))
