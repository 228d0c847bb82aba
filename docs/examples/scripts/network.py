"""A small network, for the example scripts that use PyTorch."""

import torch

torch.manual_seed(0)


def make():
    return torch.nn.Sequential(torch.nn.Linear(95, 64), torch.nn.ReLU(), torch.nn.Linear(64, 3))


def scaled(X, train):
    return torch.tensor((X - X[train].mean(0)) / X[train].std(0), dtype=torch.float32)


def train_epoch(model, X, y):
    for batch in torch.randperm(len(X)).split(64):
        model.zero_grad()
        torch.nn.functional.cross_entropy(model(X[batch]), torch.tensor(y)[batch]).backward()
        with torch.no_grad():
            for weights in model.parameters():
                weights -= 0.2 * weights.grad


def score(model, X, y):
    """Balanced accuracy."""
    with torch.no_grad():
        right = model(X).argmax(1).numpy() == y
    return sum(right[y == label].mean() for label in set(y)) / len(set(y))


def folds(subjects, count):
    fold_of = {name: index % count for index, name in enumerate(sorted(set(subjects)))}
    fold = torch.tensor([fold_of[name] for name in subjects]).numpy()
    return [(fold != number, fold == number) for number in range(count)]
