import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest
from filelock import FileLock

import forked
import made
from eegleak.runner import dispatch, worker
from eegleak.runner.calls import Lazy
from eegleak.runner.jobs import Job
from running import command, snakemake

SUMMARY = "results/t/summary.json"
MODEL = """
import os, pathlib, time
from sklearn.linear_model import LogisticRegression
from eegleak.files.screen import say

class Model(LogisticRegression):
    def fit(self, X, y):
        if pathlib.Path("die").exists():
            os.kill(os.getpid(), 9)
        if pathlib.Path("wait").exists():
            say("for the screen"), print("for the log")
            pathlib.Path("waiting").touch()
            time.sleep(600)
        return super().fit(X, y)

def make():
    return Model()
"""


@pytest.fixture
def config():
    Path("mine.py").write_text(MODEL)
    return {
        "dataset": made.table_config(made.table(effect=1)),
        "classifiers": ["mine"],
        "models": {"mine": {"factory": "mine.py:make"}},
        "analyses": [],
    }


def test_a_killed_run_leaves_no_worker_and_resumes(config):
    Path("wait").touch()
    with subprocess.Popen(command(config, SUMMARY), stderr=subprocess.DEVNULL) as running:
        while not Path("waiting").exists():
            assert running.poll() is None
            time.sleep(0.1)
        workers = psutil.Process(running.pid).children(recursive=True)
        os.kill(running.pid, signal.SIGKILL)
    _, alive = psutil.wait_procs(workers, timeout=5)
    assert workers and all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
    Path("wait").unlink()
    jobs = forked.snakemake(config, SUMMARY).jobs
    assert jobs["evaluate"] == 2 and not jobs["cohort"]


def test_ctrl_c_is_not_called_a_crash(config):
    Path("wait").touch()
    with subprocess.Popen(
        command(config, SUMMARY, cores=2),
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as running:
        while not Path("waiting").exists():
            assert running.poll() is None
            time.sleep(0.1)
        os.killpg(running.pid, signal.SIGINT)
        output = running.communicate(timeout=120)[1]
    assert output.count("The run was stopped") == 1 and "memory" not in output
    assert "for the screen" in output and "for the log" not in output


def test_a_failure_gives_one_message_and_leaves_no_report_looking_current(config):
    results = Path("results/t")
    (results / "work").mkdir(parents=True)
    (results / "report.html").write_text(earlier := "an earlier run's, with no checksum")
    with FileLock(results / "work/lock"):
        assert "another run is writing" in forked.snakemake(config, fails=True).output
    assert (results / "report.html").exists()

    Path("die").touch()
    assert "died (status -9)" in snakemake(config, fails=True).output
    assert not (results / "report.html").exists()
    assert [old.read_text() for old in results.glob("set-aside/*/report.html")] == [earlier]

    Path("die").unlink()
    table = results / "work/cohort.parquet"
    times = table.stat().st_atime_ns, table.stat().st_mtime_ns
    table.write_bytes(table.read_bytes()[:-9])
    os.utime(table, ns=times)
    run = forked.snakemake(config, SUMMARY)
    assert "results/t/work/cohort.parquet: changed" in run.output and run.jobs["cohort"] == 1


def test_headers_are_checked_before_any_preprocessing():
    dataset = made.sheet(lambda data, index: data.drop_channels("Cz") if index == 3 else None)
    run = snakemake({"dataset": dataset}, cores=2, fails=True)
    assert "r3.fif (Cz is missing)" in run.output and "rule preprocess" not in run.output


def test_a_wrong_setting_stops_before_any_job(config):
    run = forked.snakemake(config | {"sead": 1}, fails=True)
    assert "Did you mean 'seed'" in run.output and not run.results.exists()


def test_a_full_disk_leaves_no_half_written_file():
    dataset = {"kind": "simulated", "channels": 19}
    call = Lazy("sources.synthetic_eeg").run(dataset, 0, "a", "rest", file := "out/a_raw.fif")
    job = Job(call, "key", [], [], [file], None, {}, "job.log", "out")
    dispatch._idle.put(process := dispatch._take_worker())
    # A limit on file size fails a write as a full disk does, and needs no privileges.
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (50_000, 50_000))
    with pytest.raises(dispatch.JobFailed):
        dispatch.dispatch(job)
    dispatch.end_workers()
    assert "the disk is full" in dispatch.failure_in(Path("job.log"))
    assert list(Path("out").iterdir()) == []
    assert worker.attempt(job) is None
