import re

import made
from forked import copy_of_eegleak, planned, snakemake
from made import ROOT

BLOCK = re.compile(r"^```\w+\n\{?# (\S+/\S+).*?\n(.*?)^```", re.MULTILINE | re.DOTALL)


def test_the_guides_analysis_runs_and_redrawing_it_refits_nothing(tmp_path):
    root = copy_of_eegleak(tmp_path / "code")
    package = root / "workflow/eegleak"
    files = dict(BLOCK.findall((ROOT / "docs/code.md").read_text()))
    (package / "analyses/majority").mkdir()
    for name, text in files.items():
        assert name.startswith("analyses/majority/")
        (package / name).write_text(text)

    table = made.table(people=4).query("label == 'b' or onset < 16")
    config = {
        "dataset": made.table_config(table),
        "classifiers": ["logistic"],
        "analyses": ["majority"],
    }
    run = snakemake(config, root=root)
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
