"""Train on eegleak's folds with any framework, and write predictions that it can import.

Usage: python train_elsewhere.py results/<name>
"""

import sys
from pathlib import Path

import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

KEY = ["subject", "recording", "window"]
results = Path(sys.argv[1])
windows = pd.concat(pd.read_parquet(file) for file in results.glob("features/*.parquet"))
features = windows.columns[windows.columns.get_loc("label") + 1 :]

for protocol in ("random_window", "subject_held_out"):
    folds = pd.read_parquet(results / "folds" / f"{protocol}.parquet")
    rows = folds[["split", *KEY, "role", "folds_id"]].merge(windows, on=KEY)
    parts = []
    for _, split in rows.groupby("split"):
        train, test = split[split["role"] == "train"], split[split["role"] == "test"]
        model = LinearDiscriminantAnalysis().fit(train[features], train["label"])
        part = test[["split", *KEY, "folds_id"]].assign(predicted=model.predict(test[features]))
        part[[f"score_{label}" for label in model.classes_]] = model.predict_proba(test[features])
        parts.append(part)
    pd.concat(parts).to_parquet(f"{protocol}.parquet")
