"""`eegleak audit`: does this script leak? It needs no config and no edit."""

import re
import sys
import tempfile
from pathlib import Path

from pydantic_core import to_json

from eegleak.audit.results import UNSURE, AuditSummary
from eegleak.config.schema import SAFE_NAME
from eegleak.core.errors import InputError
from eegleak.files.writing import read_json
from eegleak.harness.launch import Script
from eegleak.harness.system.processes import can_confine, check_supported
from eegleak.runner.launch import ROOT, run_snakemake
from eegleak.runner.ownership import ResultsFolder


def audit(
    script: Script, subject: str | None, name: str | None, placebos: int, cores: int | None
) -> int:
    script.check()
    name = name or re.sub(r"[^\w.+-]+", "-", script.path.stem).lstrip(".+-")[:100] or "script"
    if not SAFE_NAME.fullmatch(name):
        raise InputError(f"--name: '{name}' cannot name a folder. Use letters, digits, - and _.")
    if not 2 <= placebos <= 9999:
        raise InputError(f"--placebos: {placebos} is not between 2 and 9999. The usual is 19.")
    if cores is not None and cores < 1:
        raise InputError(f"--cores: {cores} is too few. Give 1 or more.")
    results = Path("results", name)
    ResultsFolder(results).refuse_if_foreign()
    check_supported()
    if not can_confine():
        print(
            "Note: Python's writes are redirected, but this system cannot refuse all others. A "
            "program that the script starts could change your files.",
            file=sys.stderr,
        )
    plan = {"name": name, "script": script, "subject": subject, "placebos": placebos}
    with tempfile.TemporaryDirectory() as folder:
        (config := Path(folder, "audit.json")).write_bytes(to_json(plan))
        words = [f"--configfile={config}", f"--workflow-profile={ROOT / 'profiles' / 'default'}"]
        try:
            run_snakemake([*words, f"--cores={cores or 'all'}"], False, "workflow/rules/audit.smk")
        except SystemExit as stop:  # its status 1 would mean a leak
            if isinstance(stop.code, str):
                print(stop.code, file=sys.stderr)
            return UNSURE
    return AuditSummary(**read_json(results / "summary.json")).script.status
