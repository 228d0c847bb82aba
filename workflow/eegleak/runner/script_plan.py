"""The arguments of `job` for the runs of the user's own script."""

from pathlib import Path

from eegleak.core.files import Json
from eegleak.core.paths import native_path
from eegleak.placebos.script_files import script_files
from eegleak.runner.data_plan import DataPlan
from eegleak.runner.digests import code_digest


def downloads(plan: DataPlan) -> list[Path]:
    return plan.files_of(plan.every_recording) if plan.manifest.made_by == "download" else []


def hooks_digest() -> str:
    """Of the code that runs beside a script, which no job imports."""
    hooks = ("tracing.hook", "tracing.relabelling", "tracing.held_out.hook")
    return "".join(map(code_digest, ("harness.program", *hooks)))


def running_script(plan: DataPlan) -> Json:
    script, dataset = plan.settings.script, plan.dataset
    assert script
    files = script_files(script.command, script.reads)
    data = [] if plan.is_made_here else plan.files_of(plan.every_recording)
    if path := getattr(dataset, "path", None):
        root = native_path(path)
        data += [root / "participants.tsv" if root.is_dir() else root]
    return {
        "analysis": {"analysis": "script"},
        "reads": [*data, *files.tracked],
        "also": code_digest(f"sources.{dataset.module}") + hooks_digest(),
        "dataset": dataset,
        "seed": plan.settings.seed,
        "taken": files.taken,
        "logs": f"{plan.logs}/placebo",
        "work": f"{plan.work}/script",
        **script.model_dump(include={"command", "score", "timeout"}),
    }
