"""Run a few lines of a script under watch, in this process, on a table of twelve people."""

from contextlib import suppress
from pathlib import Path
from textwrap import dedent
from types import SimpleNamespace

import numpy as np
import pandas as pd

from eegleak.tracing.session import Session

PEOPLE, FITTED, ROWS = "subject_in_training", "fitted_on_test_rows", "row_in_training"
REUSED = "test_set_reused"

START = """\
import copy, sys
import numpy as np, pandas as pd
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import *
from sklearn.neighbors import KNeighborsClassifier as KNN
from sklearn.preprocessing import *
from sklearn.tree import DecisionTreeClassifier as Tree
df = pd.read_csv("table.csv")
F, y, g = df.filter(like="f"), df.label.to_numpy(), df.subject.to_numpy()
X = F.to_numpy()
folds = list(GroupKFold(3).split(y, y, g))
tr, te = folds[0]
"""
TORCH = """\
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset
torch.manual_seed(0)
def net(): return nn.Sequential(nn.Flatten(), nn.Linear(24, 8), nn.ReLU(), nn.Linear(8, 2))
def loader(A, b, **more):
    return DataLoader(TensorDataset(torch.tensor(A).float(), torch.tensor(b)), 32, **more)
def train(model, batches, epochs=2):
    optimiser = torch.optim.SGD(model.parameters(), 0.05)
    for _ in range(epochs):
        for a, b in batches:
            optimiser.zero_grad()
            nn.CrossEntropyLoss()(model(a), b).backward()
            optimiser.step()
def test(model, batches):
    with torch.no_grad():
        return sum((model(a).argmax(1) == b).sum() for a, b in batches)
"""


def write_table():
    random = np.random.default_rng(0)
    person = np.repeat(np.arange(12), 25)
    values = random.normal(size=(12, 24))[person] + random.normal(size=(300, 24))
    table = pd.DataFrame(values).add_prefix("f")
    table = table.assign(subject=[f"s{p:02}" for p in person], label=(person % 4 == 0).astype(int))
    table.to_csv("table.csv", index=False)
    return table


def followed(code, before="", wants_predictions=False, has_people=True):
    """What watch makes of it, and in `names` what the script left behind."""
    write_table()
    table, path = pd.read_csv("table.csv"), Path("train.py").absolute()
    path.write_text(START + before + dedent(code), encoding="utf-8")
    session, names = Session(wants_predictions=wants_predictions), {"__name__": "__main__"}
    try:
        if has_people:
            session.declare(table.filter(like="f"), table["subject"])
        with suppress(SystemExit):
            exec(compile(path.read_bytes(), str(path), "exec"), names)
    finally:
        session.stop()
    judgement, account = session.judge(), session.account()
    return SimpleNamespace(
        judgement=judgement,
        leaks={found["code"] for found in account.findings if found["leak"]},
        notes={found["code"] for found in account.findings if not found["leak"]},
        lost=[gap.why for gap in judgement.gaps],
        names=names,
        account=account,
        whose=lambda ids: session.people.of(ids).tolist(),
        reported=account.reported,
    )
