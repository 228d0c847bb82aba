"""The `eegleak` command."""

import argparse
import re
import sys
from pathlib import Path

from eegleak import __version__
from eegleak.errors import InputError

LEAK, BAD_INPUT = 1, 2


def main(words: list[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    parser = _parser()
    try:
        # argparse would take the value of one of Snakemake's flags for the config.
        if words[:1] == ["run"] and words[1:] not in (["-h"], ["--help"]):
            return _run(words[1:])
        arguments = parser.parse_args(words)
        if arguments.command == "init":
            return _init(arguments.path, arguments.output)
        return _check_split(arguments.file)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
    except OSError as error:
        print(f"Error: {error.filename}: {error.strerror}. Check the path.", file=sys.stderr)
    return BAD_INPUT


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "eegleak", description="What an EEG classifier scores on people it has never seen."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser(
        "run",
        help="run the audit and write results/<name>/report.html",
        usage="eegleak run [CONFIG] [Snakemake flags]",
        description="Runs on all cores unless given --cores. `snakemake --help` lists the flags.",
    )
    run.add_argument("CONFIG", nargs="?", help="a YAML file; without it, a simulated cohort")
    init = commands.add_parser("init", help="write a starting config for your data")
    init.add_argument("path", type=Path, help="a folder of recordings, a BIDS root, or a table")
    init.add_argument(
        "-o", "--output", type=Path, default=Path("eegleak.yaml"), help="default: %(default)s"
    )
    check = commands.add_parser(
        "check-split",
        help="check a split made elsewhere",
        description="Exits with 0 if no subject is on both sides, 1 if one is, 2 for bad input.",
    )
    check.add_argument("file", type=Path, help="a table with the columns subject and role")
    return parser


def _run(flags: list[str]) -> int:
    from eegleak.config.loading import read_config

    added = ["--snakefile", str(_snakefile())]
    if flags and not flags[0].startswith("-") and flags[0] != "validate":
        config, *flags = flags
        read_config(Path(config))  # Snakemake's own message for broken YAML names no line
        added += ["--configfile", config]
    if not any(re.match(r"-[a-zA-Z]*[cj](\d*|all)$|--(cores|jobs|profile)\b", f) for f in flags):
        added += ["--cores", "all"]

    from snakemake import cli

    from eegleak.pipeline import lifecycle

    if not lifecycle.only_looks(flags) and not any(re.match("-q|--quiet", f) for f in flags):
        added += ["--quiet", "rules", "host"]
    try:
        cli.main([*flags, *added])
    except SystemExit as stop:
        if stop.code:
            raise
    if not lifecycle.only_looks(flags):
        lifecycle.print_result_once()
    return 0


def _snakefile() -> Path:
    """In the installed package, or else at the root of the checkout that it is run from."""
    package = Path(__file__).parent
    bundled = package / "bundle" / "Snakefile"
    return bundled if bundled.is_file() else package.parents[1] / "Snakefile"


def _init(path: Path, output: Path) -> int:
    from eegleak.sources.starter import write_starter

    to_do = write_starter(path, output)
    print(f"Wrote {output}.", *to_do, f"Then run: eegleak run {output}", sep="\n")
    return 0


def _check_split(file: Path) -> int:
    from eegleak.evaluation.split_check import check_split

    leaks, notes = check_split(file)
    outcome = "FAIL: subjects are on both sides." if leaks else "OK: no subject is on both sides."
    print(*leaks, *notes, outcome, sep="\n")
    return LEAK if leaks else 0
