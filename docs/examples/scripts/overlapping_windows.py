"""Leaky: windows that share half of their samples are shuffled into folds."""

from loading import adhd, band_power
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

X, y, _ = adhd(step=2, describe=band_power)
folds = KFold(5, shuffle=True, random_state=0)
scores = cross_val_score(KNeighborsClassifier(1), X, y, cv=folds, scoring="balanced_accuracy")
print("score:", scores.mean())
