"""The `eegleak` command."""

import argparse
import sys
from pathlib import Path

from eegleak import __version__
from eegleak.cli.run import run
from eegleak.core.errors import InputError, listing
from eegleak.core.wording import counted

LEAK, BAD_INPUT = 1, 2
DEFAULT = "default: %(default)s"


def main(words: list[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    try:
        # argparse would take the value of one of Snakemake's flags for the config.
        if words[:1] == ["run"] and words[1:] not in (["-h"], ["--help"]):
            return run(words[1:])
        return _command(_parser().parse_args(words))
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
    except OSError as error:
        print(f"Error: {error.filename}: {error.strerror}. Check the path.", file=sys.stderr)
    return BAD_INPUT


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "eegleak", description="What an EEG classifier scores on people it has never seen."
    )
    parser.add_argument("--version", action="version", version=f"eegleak {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    running = commands.add_parser(
        "run",
        help="run the audit and write results/<name>/report.html",
        usage="eegleak run [CONFIG] [--verbose] [Snakemake flags]",
        description="Runs on all cores unless given --cores. `snakemake --help` lists the flags.",
    )
    running.add_argument("--verbose", action="store_true", help="show Snakemake's own output")
    running.add_argument("CONFIG", nargs="?", help="a YAML file; without it, a simulated cohort")
    init = commands.add_parser("init", help="write a starting config for your data")
    init.add_argument("path", type=Path, help="a folder of recordings, a BIDS root, or a table")
    init.add_argument("-o", "--output", type=Path, default="eegleak.yaml", help=DEFAULT)
    compare = commands.add_parser("compare", help="set finished runs side by side on one page")
    compare.add_argument("folders", type=Path, nargs="+", metavar="FOLDER", help="results/<name>")
    compare.add_argument("-o", "--output", type=Path, default="comparison.html", help=DEFAULT)
    check = commands.add_parser(
        "check-split",
        help="check a split made elsewhere",
        description="Exits with 0 if no subject is on both sides, 1 if one is, 2 for bad input.",
    )
    check.add_argument("file", type=Path, help="a table with the columns subject and role")
    for command in (check, _add_check_predictions(commands)):
        command.add_argument(
            "--distinct-ids",
            action="store_true",
            help="declare that ids such as 01 and 1 are different people",
        )
    _add_predict(commands)
    watch = commands.add_parser(
        "watch",
        help="run a Python script or notebook and say where it leaks",
        description="Exits with 0 if it checked people, followed every test and saw no leak, "
        "with 1 if it saw a leak, and otherwise with 2.",
    )
    audit = commands.add_parser(
        "audit",
        help="watch a Python script or notebook, run it on placebos, and write a report",
        description="Exits with 0 if it checked people, followed every test and found no leak, "
        "with 1 if it found a leak, and otherwise with 2. It changes none of your files.",
    )
    for command in (watch, audit):
        add = command.add_argument
        add("--python", metavar="EXE", help="the interpreter with the script's packages")
        add("--data", type=Path, metavar="PATH", help="stands in for paths that do not exist here")
        add(
            "--subject",
            metavar="WHO",
            help="a column, or a regular expression whose first group is the id in paths or cells",
        )
        add("script", type=Path)
        add("args", nargs=argparse.REMAINDER, help="passed on to the script")
    watch.add_argument("--config", type=Path, help="a table's config, to match rows to people")
    watch.add_argument("--json", type=Path, metavar="FILE", help="also write the findings here")
    audit.add_argument("--name", help="the folder under results/; by default the script's name")
    audit.add_argument("--placebos", type=int, default=19, metavar="N", help=DEFAULT)
    audit.add_argument("--cores", type=int, metavar="N", help="runs at once; by default all cores")
    placebo = commands.add_parser(
        "placebo", help="write a copy of your data in which the labels mean nothing"
    )
    placebo.add_argument("config", type=Path)
    placebo.add_argument("folder", type=Path, help="a new folder for the copy")
    placebo.add_argument("--draw", type=int, default=1, metavar="N", help=DEFAULT)
    return parser


def _add_check_predictions(commands: argparse._SubParsersAction) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        "check-predictions",
        help="score a table of predictions made elsewhere",
        description="Exits with 0 if no subject is on both sides, 1 if one is, and 2 for bad input "
        "or a table without training rows.",
    )
    add = parser.add_argument
    add("file", type=Path, help="a table with the columns subject, label and predicted")
    add("--json", type=Path, metavar="FILE", help="also write the results here")
    add("--label-type", choices=["class", "number"], help="where the table leaves that open")
    add("--positive", metavar="CLASS", help="the class whose recall is the sensitivity")
    add("--model", metavar="NAME", help="the one to score, if the table holds several")
    return parser


def _add_predict(commands: argparse._SubParsersAction) -> None:
    add = commands.add_parser(
        "predict",
        help="apply a run's saved models to new recordings or a table",
        description="Loading a saved model runs code, so use only results that you trust.",
    ).add_argument
    add("results", type=Path, metavar="RESULTS", help="results/<name> of a run with save_models")
    add("paths", type=Path, nargs="+", metavar="PATH", help="recordings, folders or tables")
    add("-o", "--output", type=Path, required=True, metavar="FILE", help=".csv, .tsv or .parquet")
    add("--model", action="append", metavar="NAME", help="use only this one; may be repeated")
    add("--event", action="append", metavar="NAME", help="place the windows at these events")
    add("--sampling-rate", type=float, metavar="HZ", help="of samples in text")
    add("--unit", choices=["V", "mV", "uV", "nV"], help="of samples in text")


def _command(given: argparse.Namespace) -> int:
    """Each command imports its own code, so that none waits for the libraries of another."""
    match given.command:
        case "init":
            from eegleak.cli.starter import write_starter

            to_do = write_starter(given.path, given.output)
            print(f"Wrote {given.output}.", *to_do, sep="\n")
            print(f"Then run: eegleak run {given.output}")
        case "compare":
            from eegleak.compare.page import write_comparison

            titles = [own.title for own in write_comparison(given.folders, given.output)]
            print(f"Wrote {given.output}, with {counted(len(titles), 'run')}: {listing(titles)}.")
        case "check-split":
            from eegleak.splits.split_check import check_split

            leaks, notes = check_split(given.file, given.distinct_ids)
            outcome = "FAIL: subjects are" if leaks else "OK: no subject is"
            print(*leaks, *notes, f"{outcome} on both sides.", sep="\n")
            return LEAK if leaks else 0
        case "check-predictions":
            from eegleak.cli.check_predictions import report_on_predictions

            return report_on_predictions(given)
        case "predict":
            from eegleak.cli.predict import write_predictions

            write_predictions(given)
        case "watch" | "audit":
            return _on_script(given)
        case "placebo":
            from eegleak.cli.placebo import write_placebo

            return write_placebo(given.config, given.folder, given.draw)
    return 0


def _on_script(given: argparse.Namespace) -> int:
    from eegleak.harness.launch import Script

    script = Script(given.script, (*given.args,), given.python, given.data)
    if given.command == "audit":
        from eegleak.cli.audit import audit

        return audit(script, given.subject, given.name, given.placebos, given.cores)
    from eegleak.cli.watch import watch_script

    return watch_script(script, given.subject, given.config, given.json)
