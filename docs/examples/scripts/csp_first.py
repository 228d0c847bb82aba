"""Leaky: people are held out, but the spatial filters were learned from everyone's labels."""

from loading import adhd
from mne.decoding import CSP
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GroupKFold, cross_val_predict

X, y, subjects = adhd(step=20)
X = CSP(6).fit_transform(X, y)
model = LinearDiscriminantAnalysis()
predicted = cross_val_predict(model, X, y, groups=subjects, cv=GroupKFold(3))
print("score:", balanced_accuracy_score(y, predicted))
