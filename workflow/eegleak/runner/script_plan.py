"""What the runs of the user's own script take, and what makes them run again."""

from pathlib import Path
from typing import Any, TypedDict

from eegleak.files.paths import native_path
from eegleak.placebos.script_files import script_files
from eegleak.runner.data_plan import DataPlan
from eegleak.runner.digests import code_digest

# The code that runs beside a script, which no job imports.
HOOKS = ("harness.program", "tracing.hook", "tracing.relabelling", "tracing.held_out.hook")


class ScriptArguments(TypedDict):
    dataset: Any
    seed: int
    command: str
    score: str | None
    timeout: float | None
    taken: list[Path]
    work: Path
    logs: Path


def script_arguments(plan: DataPlan) -> ScriptArguments:
    script = plan.settings.script
    assert script
    return ScriptArguments(
        dataset=plan.dataset,
        seed=plan.settings.seed,
        command=script.command,
        score=script.score,
        timeout=script.timeout,
        taken=script_files(script.command, script.reads).taken,
        work=Path(plan.work, "script"),
        logs=Path(plan.logs, "placebo"),
    )


def script_reads(plan: DataPlan) -> list[Path]:
    script = plan.settings.script
    assert script
    data = plan.users_files(plan.every_recording)
    if path := getattr(plan.dataset, "path", None):
        root = native_path(path)
        data.append(root / "participants.tsv" if root.is_dir() else root)
    return [*data, *script_files(script.command, script.reads).tracked]


def script_digests(plan: DataPlan) -> list[str]:
    return [code_digest(module) for module in (f"sources.{plan.dataset.module}", *HOOKS)]
