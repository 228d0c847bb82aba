"""Leaky in every step: scale, SMOTE, select, PCA, and only then a split of the windows."""

from imblearn.over_sampling import SMOTE
from loading import adhd, band_power
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

X, y, _ = adhd(describe=band_power)
X = StandardScaler().fit_transform(X)
X, y = SMOTE(random_state=0).fit_resample(X, y)
X = SelectKBest(k=60).fit_transform(X, y)
X = PCA(30, random_state=0).fit_transform(X)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=0)
model = KNeighborsClassifier(3).fit(X_train, y_train)
print("score:", balanced_accuracy_score(y_test, model.predict(X_test)))
