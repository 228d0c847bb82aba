"""What eegleak adds to the time of a user's script: with placebos, and under watch.

    python benchmarks/script_overhead.py [placebos|watch] [SECONDS]

The script cross-validates a forest on a table of 4,400 windows, with as many trees as make it take
about SECONDS (10). Everything runs on one core.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import measure, workflow

PLACEBOS = 19
SCRIPT = """\
import sys
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import StandardScaler

table = pd.read_csv(sys.argv[1])
X, y, scores = table.filter(like="x").to_numpy(), table["label"].to_numpy(), []
for train, test in GroupKFold(5).split(X, y, table["subject"]):
    scaler = StandardScaler().fit(X[train])
    model = RandomForestClassifier(int(sys.argv[2]), max_depth=6, random_state=0)
    model.fit(scaler.transform(X[train]), y[train])
    scores.append(model.score(scaler.transform(X[test]), y[test]))
print("accuracy:", sum(scores) / 5)
"""


def prepare(folder: Path, seconds: float) -> list[str]:
    """The plain command."""
    rng, person = np.random.default_rng(0), np.repeat(np.arange(88), 50)
    table = pd.DataFrame(rng.normal(size=(88, 95))[person] + rng.normal(size=(4400, 95)))
    table = table.add_prefix("x").assign(subject=person, label=person % 2)
    table.to_csv(folder / "table.csv", index=False)
    (folder / "train.py").write_text(SCRIPT)
    command = [sys.executable, str(folder / "train.py"), str(folder / "table.csv")]
    measure([*command, "1"])
    one, many = (measure([*command, trees]).seconds for trees in ("1", "41"))
    return [*command, str(max(1, round(1 + 40 * (seconds - one) / (many - one))))]


def main(folder: Path, parts: list[str], seconds: float) -> None:
    command = prepare(folder, seconds)
    plain = statistics.median(measure(command).seconds for _ in range(3))
    print(f"The script alone: {plain:.1f} s")
    config = {"name": "b", "dataset": {"kind": "table", "path": command[2]}, "classifiers": []}
    line = f"{command[0]} train.py {{data}} {command[3]}"
    config["script"] = {"command": line, "score": "accuracy: ([0-9.]+)", "placebos": PLACEBOS}
    words = workflow(folder, config)
    if "watch" in parts:
        watch = [command[0], "-m", "eegleak", "watch", "--config", str(folder / "config.json")]
        took = statistics.median(measure([*watch, *command[1:]]).seconds for _ in range(3))
        print(f"Under watch: {took:.1f} s, {took / plain - 1:+.0%}")
    if "placebos" in parts:
        took = measure([*words[:-1], "1"]).seconds
        runs = folder.glob("results/b/work/script/[0-9]*.json")
        own = {run.stem: json.loads(run.read_bytes())["seconds"] for run in runs}
        placebos = sum(own.values()) - own["0"]
        print(
            f"The workflow: {took:.1f} s. That is {took / placebos - 1:+.1%} on its {PLACEBOS} "
            f"placebo runs, and {took / sum(own.values()) - 1:+.1%} on those and the real run."
        )


if __name__ == "__main__":
    chosen = [word for word in sys.argv[1:] if word.isalpha()] or ["placebos", "watch"]
    length = next((float(word) for word in sys.argv[1:] if not word.isalpha()), 10)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), chosen, length)
