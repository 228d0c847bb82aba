"""Honest: each fold has a new network, which is tested once."""

import network
from loading import dementia

X, y, subjects = dementia()
scores = []
for train, test in network.folds(subjects, 4):
    model, Z = network.make(), network.scaled(X, train)
    for _ in range(4):
        network.train_epoch(model, Z[train], y[train])
    scores.append(network.score(model, Z[test], y[test]))
print("score:", sum(scores) / len(scores))
