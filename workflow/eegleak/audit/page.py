"""The job that writes an audit's report. It computes nothing."""

import base64
import io
from pathlib import Path

import matplotlib

from eegleak.analyses.script import ScriptOnPlacebos
from eegleak.analyses.script.figures import on_placebos
from eegleak.audit.results import AuditSummary
from eegleak.drawing import style
from eegleak.files.writing import read_json
from eegleak.report.private_paths import without_folders
from eegleak.report.templating import templates


def run(summary: Path, page: Path) -> None:
    numbers, images = AuditSummary(**without_folders(read_json(summary))), {}
    if numbers.script.placebo:
        scores = ScriptOnPlacebos(**numbers.script.model_dump())
        with matplotlib.rc_context(style.RC):
            on_placebos(scores).savefig(image := io.BytesIO(), format="png")
        images["script"] = base64.b64encode(image.getvalue()).decode()
    environment = templates(Path(__file__).with_name("templates"))
    environment.globals |= {"s": numbers, "audit": numbers.script, "images": images}
    page.write_text(environment.get_template("audit.html").render(), encoding="utf-8")
