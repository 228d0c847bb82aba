"""Leaky: windows are split at random, so the same people are on both sides."""

from loading import dementia
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

X, y, _ = dementia()
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
model = KNeighborsClassifier().fit(X_train, y_train)
print("score:", balanced_accuracy_score(y_test, model.predict(X_test)))
