import re
from itertools import product

import numpy as np
import pandas as pd

import made
from forked import copy_of_eegleak, planned, snakemake
from made import ROOT

BLOCK = re.compile(r"^```(\w+)\n\{?# (\S+\.\w+).*?\n(.*?)^```", re.MULTILINE | re.DOTALL)


def follow_the_guide(package):
    for language, name, text in BLOCK.findall((ROOT / "docs/code.md").read_text()):
        path = package / name
        if language == "diff":
            lines = text.splitlines(keepends=True)
            old, new = ("".join(n[1:] or "\n" for n in lines if n[0] != sign) for sign in "+-")
            assert path.read_text().count(old) == 1, name
            text = path.read_text().replace(old, new)
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)


def archives():
    rows = []
    for person, day, (label, seconds) in product(range(4), "12", [("a", 8), ("b", 24)]):
        path, volts = f"{len(rows)}.npz", made.raw(len(rows), seconds=seconds).get_data()
        np.savez(path, volts=volts, channels=made.CHANNELS, rate=128)
        rows.append({"subject": f"s{person}", "session": day, "label": label, "path": path})
    pd.DataFrame(rows).to_csv("sheet.csv", index=False)
    return {"kind": "recordings", "path": "sheet.csv"}


def test_the_guides_examples_run_and_redrawing_refits_nothing(tmp_path):
    root = copy_of_eegleak(tmp_path / "code")
    package = root / "workflow/eegleak"
    follow_the_guide(package)
    analyses = ["majority", "verdict"]
    config = {"dataset": archives(), "classifiers": ["lda"], "analyses": analyses, "repeats": 1}
    run = snakemake(config, root=root)
    assert run.summary["verdict"][0]["new_days"]["counts"] == "days"
    assert "On new days as well" in (run.results / "results.txt").read_text()
    assert "linear discriminant analysis" in (run.results / "methods.txt").read_text()
    assert run.summary["majority"] == {"label": "b", "accuracy": 0.75}
    assert "Always answering b is right in 75%" in (run.results / "report.html").read_text()
    assert (run.results / "figures/majority.pdf").is_file()

    for name in ("section.html", "figures.py"):
        path = package / "analyses/majority" / name
        text = path.read_text()
        path.write_text(text.replace("constant", "fixed").replace("1.2", "1.5"))
        assert planned(config, root=root) == {"report": 1}
        path.write_text(text)

    rules = package / "analyses/majority/rules.smk"
    rules.write_text(rules.read_text().replace('stamp=stamp("majority"),', ""))
    output = snakemake(config | {"seed": 1}, "--forcerun", "majority", root=root, fails=True).output
    assert 'needs the input stamp=stamp("majority")' in output
