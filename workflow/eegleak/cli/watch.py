"""`eegleak watch`: run a Python script as `python` would, and say what reached each fit."""

import sys
import traceback
from dataclasses import asdict
from pathlib import Path
from types import ModuleType

import pandas as pd

from eegleak.core.errors import InputError
from eegleak.core.files import write_json
from eegleak.tracing.scope import LIBRARIES
from eegleak.tracing.session import Session


def watch_script(script: Path, words: list[str], config: Path | None, json: Path | None) -> int:
    if not script.is_file():
        raise InputError(f"{script}: there is no such script. Check the path.")
    if script.suffix.lower() in (".ipynb", ".r", ".m", ".jl", ".sh"):
        raise InputError(
            f"{script}: watch runs Python scripts. In a notebook, call eegleak.watch(X, subjects). "
            "For another language, use placebos (the config key script)."
        )
    if json and (json.is_dir() or not json.parent.is_dir()):
        raise InputError(f"{json}: cannot be written. Name a file in a folder that exists.")
    json = json and json.absolute()  # the script may change the working directory
    table = _table(config) if config else None
    session = Session()
    try:
        if table:
            session.declare(*table)
        succeeded = _run(script, words)
    finally:
        session.stop()
    account = session.account()
    account.script_failed = not succeeded
    if config and not table and not account.people_checked:
        account.notes.append(f"{config} describes recordings, whose rows only the script knows.")
    if not sys.stdout.closed:
        sys.stdout.flush()
    print(f"\neegleak watch\n{account}", file=sys.stderr)
    if json:
        write_json(json, asdict(account) | {"status": account.status})
    return account.status


def _table(config: Path) -> tuple[pd.DataFrame, pd.Series] | None:
    """The features of a table's rows, and whose they are."""
    from eegleak.config.datasets import Table
    from eegleak.config.loading import load_settings
    from eegleak.core.paths import native_path
    from eegleak.sources.table_rows import describe_rows, named_columns, open_table

    dataset = load_settings([config]).dataset
    if not isinstance(dataset, Table) or dataset.has_signal:
        return None
    sheet = open_table(native_path(dataset.path), dataset)
    others = [*named_columns(dataset).values(), *dataset.ignore, *dataset.covariates]
    others += filter(None, [dataset.time, dataset.duration])
    cells = sheet.cells.drop(columns=list(filter(None, map(sheet.find, others))))
    try:
        # Checking every cell as the workflow does would take as long as many a script.
        features = cells.astype("float64[pyarrow]").astype(float)
    except (ValueError, TypeError, NotImplementedError):
        features = sheet.numbers(list(filter(sheet.is_numeric, cells)), dataset.decimal)
    if features.empty:
        raise InputError(f"{sheet.path}: no column is left as a feature. Check dataset.ignore.")
    return features, describe_rows(sheet, dataset)[0]["subject"]


def _run(script: Path, words: list[str]) -> bool:
    argv, path, streams = sys.argv, sys.path[:], (sys.stdout, sys.stderr)
    # Not runpy, which would put the script's full path into sys.argv.
    main, module = sys.modules["__main__"], ModuleType("__main__")
    module.__file__ = str(script.absolute())
    sys.argv, sys.modules["__main__"] = [str(script), *words], module
    sys.path[0] = str(script.resolve().parent)
    try:
        exec(compile(script.read_bytes(), module.__file__, "exec"), vars(module))
    except SystemExit as stop:
        if not isinstance(stop.code, int | None):
            print(stop.code, file=sys.stderr)
        return not stop.code
    except (Exception, KeyboardInterrupt) as error:
        shown = traceback.TracebackException.from_exception(error)
        shown.stack[:] = [f for f in shown.stack if not f.filename.startswith(LIBRARIES[1:])]
        print(*shown.format(), sep="", end="", file=sys.stderr)
        return False
    finally:
        sys.argv, sys.path[:], (sys.stdout, sys.stderr) = argv, path, streams
        sys.modules["__main__"] = main
    return True
