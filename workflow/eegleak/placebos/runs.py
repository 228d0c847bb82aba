"""The jobs that run the user's script: on the real labels, on a placebo, and on emptied files."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from pydantic import Field

from eegleak.config.datasets import Dataset, Table
from eegleak.core.errors import InputError
from eegleak.core.files import Json, read_json
from eegleak.core.paths import native_path
from eegleak.placebos.command import Outcome, as_number, execute, printed_score
from eegleak.placebos.copying import Copy, Placebos
from eegleak.placebos.excess import ROUNDING
from eegleak.placebos.script_files import furnish
from eegleak.placebos.shelf import Shelf

# Smaller data is copied for each run and deleted after it, so a script may even write to it.
LARGEST_OWN_COPY = 200_000_000
LONGEST_RUN = 4 * 3600.0
TIMES_THE_REAL_RUN, SHORTEST_LIMIT = 20, 60.0
LAST_LINES = 8
LONGEST_COMPLAINT = 20_000_000

Data = Annotated[Dataset, Field(discriminator="kind")]


def run(
    dataset: Data,
    seed: int,
    draw: int,
    command: str,
    score: str,
    timeout: float | None,
    taken: list[Path],
    work: Path,
) -> Json:
    """Draw 0 has the real labels."""
    placebos, folder = _placebos(dataset, seed), work / str(draw)
    with _prepared(placebos, draw, folder, taken) as (copy, shelf):
        limit = _limit(timeout, work, is_real=not draw)
        outcome = execute(command, copy.data, folder / "run", folder / "output.txt", limit)
        shelf.check_unchanged()
    text, number = _score(outcome, score, dataset)
    if outcome.status != 0 or number is None:
        raise InputError(_failure(outcome, text, score, draw, folder))
    return {
        "score": number,
        "seconds": outcome.seconds,
        "permuted": placebos.description,
        **copy.model_dump(include={"class_sizes", "signals"}),
    }


def on_nothing(
    dataset: Data,
    seed: int,
    placebos: int,
    command: str,
    score: str,
    timeout: float | None,
    taken: list[Path],
    work: Path,
) -> Json:
    """Empty the files in which placebos differ. A script that reads them has no score to print.

    This comes after the real run, so that any cache of the script's has been filled.
    """
    made, folder = _placebos(dataset, seed), work / "emptied"
    made.draws.check_there_are(placebos)
    with _prepared(made, 0, folder, taken) as (copy, _):
        for carrier in copy.carriers:
            for file in [f for f in [carrier, *carrier.rglob("*")] if f.is_file()]:
                file.unlink()
                file.touch()
        limit, log = _limit(timeout, work, is_real=False), folder / "output.txt"

        def unless_flooding() -> float:
            return limit() if log.stat().st_size < LONGEST_COMPLAINT else 0

        outcome = execute(command, copy.data, folder / "run", log, unless_flooding)
        log.unlink()
    _, number = _score(outcome, score, dataset)
    if outcome.status == 0 and number is not None and not _is_blind_guess(number, copy, work):
        raise InputError(
            f"script.command: the script ignores the copy that it is given. With the files at "
            f"{{data}} emptied, it still printed the score {number:g}, so it reads a fixed path or "
            "a cache. Have it read everything from {data}, and turn any cache off."
        )
    return {}


def _is_blind_guess(number: float, copy: Copy, work: Path) -> bool:
    """A script that takes empty files without complaint scores 0, or what one class gives."""
    with suppress(OSError, KeyError):
        if number == read_json(work / "0.json")["score"]:
            return False
    guesses = [0, 0.5]
    for sizes in copy.class_sizes:
        guesses += [1 / len(sizes), *(size / sum(sizes.values()) for size in sizes.values())]
    share = number / 100 if number > 1 else number
    return any(abs(share - guess) <= ROUNDING for guess in guesses)


def _placebos(dataset: Dataset, seed: int) -> Placebos:
    """A warm worker reads a table once for all its jobs."""
    if dataset.kind != "table":
        return Placebos(dataset, seed)
    file = native_path(dataset.path).absolute()
    return _of_table(dataset.model_dump_json(), seed, file, file.stat().st_ctime_ns)


@lru_cache(maxsize=1)
def _of_table(dataset: str, seed: int, *version: object) -> Placebos:
    return Placebos(Table.model_validate_json(dataset), seed)


def _score(outcome: Outcome, pattern: str, dataset: Dataset) -> tuple[str | None, float | None]:
    is_signed = dataset.label_type == "number"
    text = printed_score(outcome.output, pattern, is_signed)
    return text, as_number(text, is_signed)


@contextmanager
def _prepared(
    placebos: Placebos, draw: int, folder: Path, taken: list[Path]
) -> Iterator[tuple[Copy, Shelf]]:
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "run").mkdir(parents=True)
    shelf = Shelf(folder.with_name("shared") if placebos.size() > LARGEST_OWN_COPY else None)
    try:
        furnish(folder / "run", taken)
        yield placebos.write(draw, folder / "data" / placebos.root.name, shelf), shelf
    finally:
        for made in ("data", "run"):
            shutil.rmtree(folder / made, ignore_errors=True)


def _limit(timeout: float | None, work: Path, is_real: bool) -> Callable[[], float]:
    """Unless the user says how long a run may take, the real run does, once it has ended."""

    def limit() -> float:
        if not timeout and not is_real:
            with suppress(OSError, KeyError):
                seconds = read_json(work / "0.json")["seconds"]
                return max(SHORTEST_LIMIT, TIMES_THE_REAL_RUN * seconds)
        return timeout or LONGEST_RUN

    return limit


def _failure(outcome: Outcome, text: str | None, pattern: str, draw: int, folder: Path) -> str:
    on = f"on placebo {draw}" if draw else "on the real labels"
    if outcome.status is None:
        cause = (
            f"script.command was stopped {on} after {outcome.seconds:.0f} seconds. If it needs "
            "longer, set script.timeout."
        )
    elif outcome.status:
        cause = (
            f"script.command failed {on} (status {outcome.status}). It runs in a folder of its "
            "own: if it misses a file of yours, list that in script.reads."
        )
    elif text is None:
        cause = (
            f"script.score: '{pattern}' matches nothing that the script printed {on}. Correct it."
        )
    else:
        cause = f"script.score: it found '{text}' {on}, which script.metric cannot be. Correct it."
    # A traceback's own lines are indented, and say less than its last one.
    lines = [line for line in outcome.output.splitlines() if line[:1].strip()]
    last = [line[:200] for line in lines if not line.startswith("Traceback")][-LAST_LINES:]
    ending = "".join(f"\n    {line}" for line in last) or " It printed nothing."
    return f"{cause} Its output is in {folder / 'output.txt'}.{ending}"
