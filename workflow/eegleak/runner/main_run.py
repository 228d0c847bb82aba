"""From a config to the plan and the run of the main workflow."""

import sys
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import Timeout
from snakemake.io import ancient

from eegleak.analyses.summary import Summary
from eegleak.config.loading import check_settings, load_settings
from eegleak.core.errors import InputError
from eegleak.files.paths import native_path
from eegleak.files.screen import say
from eegleak.files.user_code import leave_user_file
from eegleak.files.writing import read_json
from eegleak.report.headline import headline
from eegleak.runner import ROOT, lifecycle
from eegleak.runner.command_line import purpose
from eegleak.runner.ownership import FINAL_FILES, ResultsFolder
from eegleak.runner.plan import Plan
from eegleak.sources.checksums import CHECKSUM_LIST, listed_checksums
from eegleak.sources.eegmat import CHECKSUM_LIST_SHA256, DOWNLOAD_FOLDER

DEFAULT_CONFIG = ROOT / "config" / "config.yaml"
OWN_SNAKEFILES = {(ROOT / name).resolve() for name in ("Snakefile", "workflow/Snakefile")}
MOST_HEADLINE_LINES = 25


class MainRun(lifecycle.Run):
    first_modules = ("fitting.evaluate",)

    def __init__(self, workflow: Any, plan: Plan) -> None:
        self.plan, self.is_module = plan, _is_module(workflow)
        self.has_noted_a_date = False
        folder = ResultsFolder(Path(plan.results))
        folder.protect([*map(Path, workflow.config_settings.configfiles), *plan.model_files()])
        folder.protect([native_path(own.source) for own in plan.cohorts if not own.is_made_here])
        if (published := DOWNLOAD_FOLDER / CHECKSUM_LIST).is_file():
            listed = listed_checksums(published) | {CHECKSUM_LIST: CHECKSUM_LIST_SHA256}
            folder.published = {DOWNLOAD_FOLDER / name: sum for name, sum in listed.items()}
        super().__init__(workflow, folder, _headline)

    def tracked(self, files: Iterable[Path | None]) -> list[str]:
        """The user's files, as far as Snakemake can take them. A job's record has all of them.

        Their dates count only in a module, where another rule may be about to make them.
        """
        named = {path for _, path in self.plan.named_files()}
        taken = [
            str(file)
            for file in filter(None, files)
            if (file in named or file.exists())
            and not {"{", "}"} & set(str(file))  # they would be read as a wildcard
            and not self._is_in_the_future(file)  # that would fail the finished job
        ]
        return taken if self.is_module else ancient(taken)

    def _is_in_the_future(self, file: Path) -> bool:
        is_future = file.exists() and file.stat().st_mtime > time.time()
        if is_future and not self.has_noted_a_date and self.purpose == "run":
            self.has_noted_a_date = True
            say(
                f"Note: dated in the future: {file}. That does no harm, since files are judged by "
                "their content, but check the clock of whatever wrote them."
            )
        return is_future


def plan_run(workflow: Any, config: Mapping[str, object]) -> MainRun:
    """Check everything that can be checked without data, or exit with one message."""
    try:
        return _checked_run(workflow, config)
    except InputError as error:
        sys.exit(f"Error: {error}")


def _checked_run(workflow: Any, config: Mapping[str, object]) -> MainRun:
    is_module, is_main = _is_module(workflow), lifecycle.is_main_process(workflow)
    if is_module:
        settings = check_settings(config, "the config of the module eegleak")
    else:  # Snakemake would read an id such as 007 as a number
        given = workflow.config_settings
        settings = load_settings(
            list(map(Path, given.configfiles)) or [DEFAULT_CONFIG], given.config
        )
    if any(run.workflow is not workflow for run in lifecycle.open_runs):
        lifecycle.say_last_words()  # of an earlier call of Snakemake's API
    for run in lifecycle.open_runs:  # each `use rule` reads a module again
        if isinstance(run, MainRun) and run.plan.settings.name == settings.name:
            if run.plan.given == settings:
                return run
            raise InputError(f"name: two modules are both named '{settings.name}'. Rename one.")
    folder = ResultsFolder(Path("results", settings.name))
    if is_main:
        folder.refuse_if_foreign()
    try:
        plan = Plan(settings)
        if not is_module:  # there, another rule may be about to make them
            plan.check_files()
        if is_main:
            plan.check_models()
            leave_user_file()
    except InputError:
        if is_main and folder.path.is_dir() and purpose() == "run":
            with suppress(Timeout, OSError), folder.lock():
                folder.retire(FINAL_FILES)
            folder.say_note()
        raise
    return MainRun(workflow, plan)


def _is_module(workflow: Any) -> bool:
    return Path(workflow.main_snakefile).resolve() not in OWN_SNAKEFILES


def _headline(results: Path) -> str:
    """Cut between paragraphs where there are too many models for one screen."""
    text = headline(Summary(**read_json(results / "summary.json")))
    if len(lines := text.splitlines()) <= MOST_HEADLINE_LINES:
        return text
    kept = "\n".join(lines[: MOST_HEADLINE_LINES - 1])
    whole = kept.rpartition("\n\n")[0]
    return (whole if "\n\n" in whole else kept) + "\n\nThe rest is in the report."
