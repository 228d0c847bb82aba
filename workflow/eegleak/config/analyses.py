"""The list of analyses. Each name is a folder in `analyses/`; docs/code.md shows how to add one."""

from pathlib import Path
from typing import Literal

# In the order of the report. One that is "implied" cannot be named under `analyses`: its own
# declaration says which other settings call for it.
REGISTERED: dict[str, Literal["default", "optional", "implied"]] = {
    "script": "implied",
    "balanced": "default",
    "identity": "default",
    "per_subject": "default",
    "verdict": "default",
    "comparisons": "implied",
    "covariates": "implied",
    "adjusted": "implied",
    "planning": "implied",
    "ladder": "default",
    "nulls": "default",
    "drivers": "default",
    "artefacts": "default",
    "subgroups": "default",
    "cohort": "default",
    "saved_models": "implied",
    "identity_map": "optional",
    "erasure": "optional",
    "calibration": "optional",
    "subject_curve": "optional",
}
# Any other folder with rules is optional, and comes last.
for rules in sorted(Path(__file__).parents[1].glob("analyses/*/rules.smk")):
    REGISTERED.setdefault(rules.parent.name, "optional")

CHOICES = tuple(name for name, when in REGISTERED.items() if when != "implied")
DEFAULTS = [name for name, when in REGISTERED.items() if when == "default"]
