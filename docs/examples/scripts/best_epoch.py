"""Leaky: people are held out, but each fold reports the epoch at which they scored best."""

import network
from loading import dementia

X, y, subjects = dementia()
best = []
for train, test in network.folds(subjects, 4):
    model, Z, scores = network.make(), network.scaled(X, train), []
    for _ in range(8):
        network.train_epoch(model, Z[train], y[train])
        scores.append(network.score(model, Z[test], y[test]))
    best.append(max(scores))
print("score:", sum(best) / len(best))
