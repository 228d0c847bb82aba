"""People are held out, but the scaler has seen them."""

from loading import dementia
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.preprocessing import StandardScaler

X, y, subjects = dementia()
X = StandardScaler().fit_transform(X)
model = RidgeClassifier(class_weight="balanced")
predicted = cross_val_predict(model, X, y, groups=subjects, cv=GroupKFold(5))
print("score:", balanced_accuracy_score(y, predicted))
