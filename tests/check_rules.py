"""Type-check the rule files: mypy on the Python that Snakemake compiles them to.

Usage: python tests/check_rules.py
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
RULES = ROOT / "workflow/rules"
# The names that Snakemake gives to every rule file.
GIVEN = """# mypy: allow-untyped-defs, check-untyped-defs, disable-error-code="func-returns-value"
from typing import Any
workflow: Any; config: Any; rules: Any; expand: Any; directory: Any; report: Any
"""


def with_includes(path: Path) -> str:
    """Snakemake prints the compilation of one file, so put the included ones in their places."""
    text = re.sub(
        r'(?m)^include: "(.+)"', lambda m: with_includes(path.parent / m[1]), path.read_text()
    )
    if path.name == "analyses.smk":
        analyses = sorted(ROOT.glob("workflow/eegleak/analyses/*/rules.smk"))
        analyses.sort(key=lambda file: "HELD_OUT = " not in file.read_text())  # others use that
        return "\n".join([text, *(file.read_text() for file in analyses)])
    return text


def compiled(snakefile: Path, folder: Path) -> Path:
    (whole := folder / f"{snakefile.stem}_rules.smk").write_text(with_includes(snakefile))
    words = [sys.executable, "-m", "snakemake", "--print-compilation", "--snakefile", whole]
    code = subprocess.check_output(words, text=True, cwd=folder)
    whole.with_suffix(".py").write_text(GIVEN + code)
    return whole.with_suffix(".py")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        files = [
            compiled(f, Path(name)) for f in (ROOT / "workflow/Snakefile", RULES / "audit.smk")
        ]
        words = [sys.executable, "-m", "mypy", "--pretty", "workflow/eegleak", *files]
        sys.exit(subprocess.run(words, cwd=ROOT).returncode)
