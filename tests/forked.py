"""Run the workflow in a fork of a process that has imported the libraries, but not eegleak.

Jobs run within that fork. It takes a second where a real start takes five, so it suits tests of
what reruns, and not tests of the workers.
"""

import gc
import multiprocessing
import os
import pickle
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        *("snakemake.cli", "snakemake.workflow", "snakemake.executors.local", "pydantic"),
        *("mne.io", "mne.epochs", "mne.filter", "mne.time_frequency.psd", "scipy.signal"),
        *("pandas", "pyarrow.parquet", "sklearn.linear_model", "sklearn.impute", "sklearn.svm"),
        *("sklearn.ensemble", "sklearn.pipeline", "pyarrow.dataset", "mne_bids", "edfio"),
        *("snakemake.report", "snakemake.storage", "smart_open", "filelock", "jinja2", "yte"),
        *("matplotlib.figure", "matplotlib.backends.backend_pdf", "fontTools.subset"),
    ]
)


def copy_of_eegleak(folder):
    """A checkout whose code a test may edit."""
    for name in ("workflow", "profiles", "config"):
        shutil.copytree(ROOT / name, folder / name, symlinks=True)
    shutil.copy(ROOT / "Snakefile", folder)
    return folder


def snakemake(config, *flags, folder=".", root=ROOT, fails=False, cores=1):
    from running import Run, command

    folder = Path(folder).resolve()
    words = command(config, *flags, folder=folder, root=root, cores=cores)[3:]
    child = FORKS.Process(target=_main, args=(words, folder, root))
    child.start()
    child.join()
    output = (folder / "output.txt").read_text()
    assert fails in (None, bool(child.exitcode)), output[-4000:]
    assert "Traceback" not in output and 'File "' not in output, output[-4000:]
    return Run(child.exitcode, output, folder / "results" / config.get("name", "t"))


def planned(config, *targets, **where):
    """The jobs that a run would do, by rule."""
    output = snakemake(config, *targets, "--dry-run", **where).output
    return Counter(re.findall(r"^ *(?:local)?rule (?!all:|default:)(\w+):$", output, re.MULTILINE))


def _main(words, folder, root):
    gc.disable()  # a collection would copy every page that the fork shares
    with (folder / "output.txt").open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    sys.path[:0] = [str(root / "workflow"), str(folder / "site")]
    sys.argv = ["snakemake", *words]

    from snakemake import cli

    from eegleak.runner import dispatch, lifecycle, worker

    dispatch.ask = lambda job: worker.attempt(pickle.loads(pickle.dumps(job)))
    dispatch.warm_up = lambda count, modules: None
    try:
        cli.main(words)
    except SystemExit as stop:
        lifecycle.say_last_words()  # a fork ends without calling what is registered for its exit
        print(stop.code if isinstance(stop.code, str) else "", flush=True)
        os._exit(bool(stop.code))  # without waiting a second for a timer of Snakemake's
