#!/usr/bin/env bash
# Runs the commands that the docs show, with the folder of programs given, outside the checkout.
# CI calls it before it installs any extra.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
PATH=$(cd "$1" && pwd):$PATH
if python -c 'import pytest' 2>/dev/null; then
    echo "$1 has the test packages, so it cannot show what a plain install lacks." >&2
    exit 1
fi
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

python - <<'PYTHON'
import mne, numpy as np, pandas as pd
from pathlib import Path

rng = np.random.default_rng(0)
for person in range(8):
    raw = mne.io.RawArray(rng.normal(0, 2e-5, (2, 2048)), mne.create_info(["Cz", "O1"], 128, "eeg"))
    path = Path("data", ["control", "patient"][person % 2], f"sub{person}.edf")
    path.parent.mkdir(parents=True, exist_ok=True)
    raw.export(path, verbose="error")
people = np.repeat(range(8), 10)
table = pd.DataFrame({"subject": people, "label": people % 2, "x": rng.normal(size=80)})
table.to_csv("features.csv", index=False)
pd.DataFrame({"subject": [1, 2], "role": ["train", "test"]}).to_csv("split.csv", index=False)
PYTHON
cat >train.py <<'PYTHON'
import pandas as pd
from sklearn.linear_model import LogisticRegression

table = pd.read_csv("features.csv")
train, test = table[table.subject < 4], table[table.subject >= 4]
print(LogisticRegression().fit(train[["x"]], train.label).score(test[["x"]], test.label))
PYTHON

eegleak init data
quick=(--config name=a 'classifiers=[logistic]' permutations=5 repeats=1)
eegleak run eegleak.yaml "${quick[@]}"
snakemake -s "$root/Snakefile" --configfile eegleak.yaml "${quick[@]}" --report provenance.html
eegleak compare results/a -o comparison.html
eegleak check-split split.csv
eegleak placebo eegleak.yaml placebo-1 --draw 1
eegleak watch train.py
eegleak audit --placebos 2 train.py || [ $? = 2 ]  # two placebos cannot clear a script
ls provenance.html comparison.html results/{a,train}/report.html
