"""What placebos and watch say of each script in docs/examples/scripts.

    python benchmarks/example_scripts.py DEMENTIA.parquet ADHD/recordings.csv [NAME...]

The placebos and their verdict are the workflow's. The Python scripts run in this process, since
most of their time would otherwise go into importing libraries again.
"""

import io
import json
import re
import runpy
import subprocess
import sys
import tempfile
import warnings
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import numpy as np

from eegleak.cli.main import main
from eegleak.config.loading import check_settings
from eegleak.placebos.copying import Placebos
from eegleak.placebos.excess import excess, permutation_p

SCRIPTS = Path(__file__).resolve().parents[1] / "docs" / "examples" / "scripts"
PLACEBOS = 19


def score(script: Path, data: Path) -> float:
    if script.suffix == ".pl":
        output = subprocess.check_output(["perl", script, data], text=True)
    else:
        with (
            redirect_stdout(io.StringIO()) as printed,
            mock.patch("sys.argv", [str(script), str(data)]),
            mock.patch("eegleak.watch"),
        ):
            sys.modules.pop("network", None)  # it sets PyTorch's seed
            runpy.run_path(str(script), run_name="__main__")
        output = printed.getvalue()
    return float(re.findall(r"score: ([0-9.]+)", output)[-1])


def watched(script: Path, config: Path, data: Path) -> str:
    if script.suffix != ".py":
        return "Not Python"
    result = config.with_name("watch.json")
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        status = main(["watch", f"--config={config}", f"--json={result}", str(script), str(data)])
    findings = json.loads(result.read_bytes())["findings"]
    return f"{status}: " + (
        ", ".join(dict.fromkeys(f"`{f['code']}`" for f in findings)) or "nothing"
    )


def table(folder: Path, dementia: Path, adhd: Path, names: list[str]) -> None:
    table = {"kind": "table", "label": "group", "time": "onset", "ignore": ["age", "sex", "mmse"]}
    for name, data, dataset, chance in [
        ("dementia", dementia, table, 1 / 3),
        ("ADHD", adhd, {"kind": "recordings"}, 1 / 2),
    ]:
        config = {"name": name, "dataset": dataset | {"path": str(data)}}
        (folder / "config.json").write_text(json.dumps(config))
        settings = check_settings(config)
        made = Placebos(settings.dataset, settings.seed)
        copies = [made.write(n, folder / f"{name}{n}", True).data for n in range(PLACEBOS + 1)]
        for script in sorted(SCRIPTS.glob("*.p[yl]")):
            text = script.read_text()
            is_on_it = ("import dementia" in text) == (name == "dementia")
            if "score: " in text.replace('"score:"', "score: ") and is_on_it:
                if names and script.stem not in names:
                    continue
                real, *scores = (score(script, copy) for copy in copies)
                found = excess(np.array(scores), np.full(PLACEBOS, chance))
                print(
                    f"| `{script.name}` | {name} | {real:.2f} | {found.mean:.2f} ({found.low:.2f} "
                    f"to {found.high:.2f}) | {'leaks' if found.is_shown else 'not shown'} | "
                    f"{permutation_p(real, np.array(scores)):.2f} | "
                    f"{watched(script, folder / 'config.json', data)} |",
                    flush=True,
                )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sys.path.insert(0, str(SCRIPTS))
    print("| Script | Data | Real labels | Placebos (95% CI) | Verdict | p | watch |")
    print("| --- " * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        table(Path(scratch), Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), sys.argv[3:])
