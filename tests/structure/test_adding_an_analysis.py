import re
import shutil
import subprocess
import sys

import made
from forked import planned, snakemake
from made import ROOT

BLOCK = re.compile(r"^```\w+\n\{?# (\S+/\S+).*?\n(.*?)^```", re.MULTILINE | re.DOTALL)


def test_the_guides_analysis_runs_and_redrawing_it_refits_nothing(tmp_path):
    root = tmp_path / "code"
    for name in ("workflow", "profiles", "config"):
        shutil.copytree(ROOT / name, root / name, symlinks=True)
    shutil.copy(ROOT / "Snakefile", root)
    package = root / "workflow/eegleak"
    files = dict(BLOCK.findall((ROOT / "docs/code.md").read_text()))
    registry, line = package / "config/analyses.py", files.pop("config/analyses.py")
    registry.write_text(registry.read_text().replace("\n}", f"\n    {line}}}"))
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


def test_declarations_import_nothing_heavy():
    code = (
        f"import sys; sys.path.insert(0, {str(ROOT / 'workflow')!r}); "
        "import eegleak.analyses.registry; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "eegleak.analyses.verdict" in loaded
    assert not {"mne", "sklearn", "matplotlib", "scipy", "pandas"} & set(loaded)
