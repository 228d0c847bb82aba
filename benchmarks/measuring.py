"""What the benchmarks share: run a command, and measure its time and memory."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

ROOT = Path(__file__).resolve().parents[1]


@dataclass
class Measured:
    seconds: float
    peak_mb: float  # of the largest single process
    status: int
    output: str
    cpu_seconds: float  # of all its processes


def workflow(folder: Path, config: dict[str, Any], *flags: str, root: Path = ROOT) -> list[str]:
    """The command that runs a config in a folder, on two cores."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps({"name": "b"} | config))
    where = ["-s", root / "Snakefile", "-d", folder, "--configfile", folder / "config.json"]
    return [sys.executable, "-m", "snakemake", *flags, *map(str, where), "--cores", "2"]


def measure(command: list[str], check: bool = True) -> Measured:
    with tempfile.TemporaryFile("w+") as log:
        began, cpu_before, peak = time.perf_counter(), _childrens_cpu(), 0
        process = psutil.Popen(command, stdout=log, stderr=log, env=os.environ)
        while process.poll() is None:
            with suppress(psutil.Error, OSError, IndexError):
                peak = max(peak, *map(_peak_kb, [process, *process.children(recursive=True)]))
            with suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
                process.wait(0.5)
        seconds = time.perf_counter() - began
        log.seek(0)
        cpu = _childrens_cpu() - cpu_before
        result = Measured(seconds, peak / 1024, process.returncode, log.read(), cpu)
    if check and result.status:
        sys.exit(result.output[-3000:])
    return result


def cpu_seconds(results: Path) -> dict[Path, float]:
    """Each job's, by the path of its log within logs/."""
    logs = {log.relative_to(results / "logs"): log for log in (results / "logs").rglob("*.log")}
    found = {
        name: re.search(r"took ([\d.]+) CPU-seconds", log.read_text()) for name, log in logs.items()
    }
    return {name: float(match[1]) for name, match in found.items() if match}


def _childrens_cpu() -> float:
    return os.times().children_user + os.times().children_system


def _peak_kb(process: psutil.Process) -> int:
    """Linux keeps each process's highest resident size, so sampling misses no peak."""
    return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0])
