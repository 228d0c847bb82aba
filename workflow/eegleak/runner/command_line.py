"""What a call of Snakemake is for. A workflow can tell that only from the command line."""

import io
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Literal

from snakemake.cli import get_argument_parser

Purpose = Literal["run", "look", "delete", "unknown"]

# With any of these arguments, Snakemake runs no job.
LOOKING = """dryrun touch lint list_rules list_target_rules print_compilation containerize report
generate_unit_tests dag rulegraph filegraph d3dag unlock cleanup_metadata conda_cleanup_envs
conda_create_envs_only list_conda_envs cleanup_shadow container_cleanup_images list_changes
list_input_changes list_params_changes list_untracked summary detailed_summary archive
delete_temp_output"""


def purpose(words: Sequence[str] | None = None) -> Purpose:
    """It is unknown where a program of someone else's calls Snakemake's API."""
    program = Path(sys.argv[0])
    if words is None and not {"snakemake", "eegleak"} & {program.stem, program.parent.name}:
        return "unknown"
    try:
        with redirect_stderr(io.StringIO()), redirect_stdout(io.StringIO()):
            given = get_argument_parser().parse_args(sys.argv[1:] if words is None else words)
    except SystemExit:
        return "unknown"
    looks = {name for name in LOOKING.split() if getattr(given, name, None)}
    if given.delete_all_output and not given.dryrun:
        return "delete"
    if given.report_after_run:
        looks.discard("report")
    return "look" if looks or given.executor in ("dryrun", "touch") else "run"
