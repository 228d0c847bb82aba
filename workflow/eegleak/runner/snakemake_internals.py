"""Every use of Snakemake's inner workings. pyproject.toml caps its version for their sake.

Snakemake has no public way to say that a job is out of date, and it ignores the `onstart`,
`onsuccess` and `onerror` of a module.
"""

import io
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from snakemake.exceptions import SpawnedJobError

from eegleak.core.files import Json
from eegleak.runner.records import ORDER_ONLY, Judge, Request

# With any of these arguments, Snakemake runs no job.
LOOKING = """dryrun touch lint list_rules list_target_rules print_compilation containerize report
generate_unit_tests dag rulegraph filegraph d3dag unlock cleanup_metadata conda_cleanup_envs
conda_create_envs_only list_conda_envs cleanup_shadow container_cleanup_images list_changes
list_input_changes list_params_changes list_untracked summary detailed_summary archive
delete_all_output delete_temp_output"""


class JobFailed(SpawnedJobError):
    """A failure that has its own message. Snakemake prints no traceback for one without any."""

    # A plain attribute would not do: context managers put the traceback back.
    __traceback__ = property(lambda self: None, lambda self, value: None)


@dataclass
class Call:
    """How Snakemake was called, as far as is known while it reads the workflow."""

    workflow: Any

    def __post_init__(self) -> None:
        self.is_module = not self.workflow.modifier.is_main_snakefile()
        self.is_main_process: bool = self.workflow.is_main_process
        self.config_files = [Path(path) for path in self.workflow.overwrite_configfiles or ()]
        self.lacks_default_target = self.workflow.default_target is None
        self.overrides: Json = self.workflow.config_settings.config

    @property
    def is_local(self) -> bool:
        return self.workflow.local_exec

    @property
    def has_threads(self) -> bool:
        """Whether jobs run in this process, and so share its workers."""
        return self.workflow.use_threads

    @property
    def cores(self) -> int:
        return self.workflow.cores

    def keep_default_target(self, rule: str) -> None:
        """Snakemake forgets the default target of an included file."""
        if self.lacks_default_target:
            self.workflow.default_target = self.workflow.modifier.modify_rulename(rule)

    def moves(self, path: str) -> bool:
        """Whether the `module` statement that is being read puts a prefix before this path."""
        return self.workflow.modifier.path_modifier.replace_prefix(path) != path

    def jobs(self, results: str) -> Iterator[tuple[Request, bool]]:
        """The jobs behind this call's targets, and whether each has to run."""
        dag = self.workflow.dag
        for job in dag.jobs:
            if request := _request(job, results):
                yield request, dag.needrun(job)

    def files(self, results: str, of_all_jobs: bool = False) -> Iterator[tuple[list[Path], Path]]:
        """The outputs and the log of each job that has to run, downloads included."""
        dag = self.workflow.dag
        for job in dag.jobs:
            logs = [log for log in job.log if log.startswith(f"{results}/")]
            if logs and (of_all_jobs or dag.needrun(job)):
                yield [Path(str(output)) for output in job.output], Path(str(logs[0]))

    def before_deleting_outputs(self, prepare: Callable[[], None]) -> None:
        """For --delete-all-output."""
        workflow, delete = self.workflow, self.workflow.delete_output

        def delete_once_prepared(only_temp: bool = False, dryrun: bool = False) -> None:
            if not (only_temp or dryrun):
                delete(only_temp=True, dryrun=True)  # this finds the jobs
                prepare()
            delete(only_temp=only_temp, dryrun=dryrun)

        workflow.delete_output = delete_once_prepared

    def ignore_dates(self, results: str) -> None:
        """Snakemake fails a finished job whose input is dated later than its output."""
        workflow, build = self.workflow, self.workflow._build_dag

        def build_without_check() -> None:
            check = workflow.dag.check_output_mtime

            async def check_others(job: Any, outputs: Any) -> None:
                if not _request(job, results):
                    await check(job, outputs)

            workflow.dag.check_output_mtime = check_others
            build()

        workflow._build_dag = build_without_check

    def rerun_unless_current(self, results: str, judge: Judge) -> None:
        """Add the jobs that `judge` rejects to those that Snakemake finds out of date itself."""
        workflow, build = self.workflow, self.workflow._build_dag

        def build_with_records() -> None:
            dag, update = workflow.dag, workflow.dag.update_needrun

            async def update_with_records(create_inventory: bool = False) -> None:
                await _unmasked(dag, update, create_inventory)
                while overlooked := list(_overlooked(dag, results, judge)):
                    dag.forcefiles.update(file for job in overlooked for file in job.output)
                    await _unmasked(dag, update, False)

            dag.update_needrun = update_with_records
            build()

        workflow._build_dag = build_with_records

    def around_jobs(
        self,
        whole: Callable[[bool], AbstractContextManager[None]],
        on_start: Callable[[], None],
        on_finished: Callable[[Json], None],
    ) -> None:
        """In a call that runs jobs, enter `whole`, which is told whether they run on this machine.

        The others are called only if there are any jobs.
        """
        workflow, execute = self.workflow, self.workflow.execute

        def start(log: Any, own_handler: Callable[[Any], None]) -> None:
            finish = workflow.dag.finish

            async def finish_and_tell(job: Any, **options: Any) -> Any:
                for member in job if job.is_group() else [job]:
                    if described := member.params.get("job"):
                        on_finished(described)
                return await finish(job, **options)

            workflow.dag.finish = finish_and_tell
            if threading.current_thread() is threading.main_thread():
                # Snakemake's handler takes locks, so it hangs if a second SIGTERM interrupts it.
                stop = workflow.scheduler.exit_gracefully
                signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=stop).start())
            on_start()
            own_handler(log)

        def execute_within(executor_plugin: Any, **settings: Any) -> Any:
            kind = executor_plugin.common_settings
            if kind.dryrun_exec or kind.touch_exec:
                return execute(executor_plugin, **settings)
            if workflow.execution_settings.no_hooks:
                sys.exit(
                    "Error: --no-hooks would skip the step that keeps your files from being "
                    "overwritten. Remove it."
                )
            if kind.local_exec and "gpu" not in workflow.global_resources:
                workflow.register_resource("gpu", 1)  # here, every job would take the same one
            own_handler = workflow._onstart
            workflow._onstart = lambda log: start(log, own_handler)
            with whole(kind.local_exec):
                return execute(executor_plugin, **settings)

        workflow.execute = execute_within


def runs_jobs(words: Sequence[str] | None = None) -> bool:
    """Whether a command line would run jobs, for when the workflow is not read to its end."""
    from snakemake.cli import get_argument_parser

    if words is None and not {"snakemake", "eegleak"} & set(Path(sys.argv[0]).parts[-2:]):
        return False  # a program of someone else's, whose arguments say nothing
    try:
        with redirect_stderr(io.StringIO()), redirect_stdout(io.StringIO()):
            given = get_argument_parser().parse_args(sys.argv[1:] if words is None else words)
    except SystemExit:
        return False
    looks = [name for name in LOOKING.split() if getattr(given, name)]
    if given.report_after_run and looks == ["report"]:
        return True
    return not looks and given.executor not in ("dryrun", "touch")


async def _unmasked(dag: Any, update: Callable[..., Any], create_inventory: bool) -> None:
    # Snakemake examines no job below one that runs, as if all of those ran too. Below an
    # `ancient` input they do not, so it would overlook their changed settings.
    masking, dag.bfs = dag.bfs, lambda *_, **__: ()
    try:
        await update(create_inventory=create_inventory)
    finally:
        dag.bfs = masking


def _overlooked(dag: Any, results: str, judge: Judge) -> Iterator[Any]:
    """The first jobs of each branch that must run although Snakemake would not run them."""
    running = set(dag.needrun_jobs())
    for job in (job for level in dag.toposorted() for job in level):
        if job in running or dag.finished(job) or not dag.forcefiles.isdisjoint(job.output):
            continue
        if request := _request(job, results):
            waited_for = job.input.get(ORDER_ONLY) or []
            waited_for = {waited_for} if isinstance(waited_for, str) else set(waited_for)
            is_below = any(
                maker in running and not files <= waited_for
                for maker, files in dag.dependencies[job].items()
            )
            if is_below or not judge.is_current(request):
                running.add(job)
                yield job


def _request(job: Any, results: str) -> Request | None:
    if not any(log.startswith(f"{results}/") for log in job.log) or not job.params.get("job"):
        return None
    return Request.of(job.params.job, job.input, job.output, results)
