"""Honest: each fold learns its spatial filters from its training people."""

from loading import adhd
from mne.decoding import CSP
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

X, y, subjects = adhd(step=20)
model = make_pipeline(CSP(6), LinearDiscriminantAnalysis())
predicted = cross_val_predict(model, X, y, groups=subjects, cv=GroupKFold(3))
print("score:", balanced_accuracy_score(y, predicted))
