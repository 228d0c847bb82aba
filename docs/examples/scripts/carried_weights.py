"""Leaky: one network goes through all folds, and remembers the people of the earlier ones."""

import network
from loading import dementia

X, y, subjects = dementia()
model, scores = network.make(), []
for train, test in network.folds(subjects, 4):
    Z = network.scaled(X, train)
    for _ in range(4):
        network.train_epoch(model, Z[train], y[train])
    scores.append(network.score(model, Z[test], y[test]))
print("score:", sum(scores) / len(scores))
