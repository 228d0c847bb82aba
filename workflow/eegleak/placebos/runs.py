"""The jobs that run the user's script: on the real labels, on a placebo, and on emptied files."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

from pydantic import Field

from eegleak.config.datasets import Dataset
from eegleak.core.errors import InputError
from eegleak.core.results import Sections
from eegleak.files import seen_files
from eegleak.files.writing import read_json
from eegleak.harness.launch import REFUSAL, Outcome, place_for_data, run_command, temporary_folder
from eegleak.harness.request import ByHook
from eegleak.harness.system import processes
from eegleak.placebos.copying import Copy, Placebos
from eegleak.placebos.excess import ROUNDING
from eegleak.placebos.printed_scores import as_number, printed_score
from eegleak.placebos.results import CommandRun, ScriptScore
from eegleak.placebos.script_files import copied
from eegleak.tracing.watching import HOOK

# Smaller data is copied for each run, so a script in any language may even write to it.
LARGEST_OWN_COPY = 200_000_000
LONGEST_RUN = 4 * 3600.0
TIMES_THE_REAL_RUN, SHORTEST_LIMIT = 20, 60.0
LAST_LINES = 8
RELABELLING = "eegleak.tracing.relabelling"
LONGEST_COMPLAINT = 20_000_000

Data = Annotated[Dataset, Field(discriminator="kind")]


def run(
    dataset: Data,
    seed: int,
    draw: int,
    command: str,
    score: str | None,
    timeout: float | None,
    taken: list[Path],
    work: Path,
    logs: Path,
    printed: Path,
) -> CommandRun:
    """Draw 0 has the real labels."""
    placebos = Placebos(dataset, seed)
    with _prepared(placebos, draw) as (copy, folder):
        outcome = _execute(command, copy, folder, taken, _limit(timeout, work, is_real=not draw))
    text, number = _score(outcome, score, dataset)
    if outcome.status != 0 or number is None:
        print(outcome.printed)
        raise InputError(_failure(outcome, text, score, draw, logs / f"{draw}.log"))
    printed.write_text(outcome.printed, encoding="utf-8")
    labels = outcome.results.get(HOOK, {}).get("labels") or {}
    return CommandRun(
        score=number,
        seconds=outcome.seconds,
        permuted=placebos.description,
        results=scores_seen(outcome),
        classes=list(labels.get("classes") or ()),
        class_sizes=copy.class_sizes,
        signals=copy.signals,
    )


def on_nothing(
    dataset: Data,
    seed: int,
    placebos: int,
    command: str,
    score: str | None,
    timeout: float | None,
    taken: list[Path],
    work: Path,
    logs: Path,
) -> Sections:
    """Empty the files in which placebos differ. A script that reads them has no score to print."""
    made = Placebos(dataset, seed)
    made.draws.check_there_are(placebos)
    with _prepared(made, 0) as (copy, folder):
        for path in copy.varied:
            for file in [f for f in [path, *path.rglob("*")] if f.is_file()]:
                file.unlink()
                file.touch()
        limit, log = _limit(timeout, work, is_real=False), folder / "output.txt"

        def unless_flooding() -> float:
            return limit() if log.stat().st_size < LONGEST_COMPLAINT else 0

        outcome = _execute(command, copy, folder, taken, unless_flooding)
    _, number = _score(outcome, score, dataset)
    if outcome.status == 0 and number is not None and not _is_constant_answer(number, copy, work):
        raise InputError(
            f"script.command: the script ignores the copy that it is given. With the files at "
            f"{{data}} emptied, it still printed the score {number:g}, so it reads a fixed path or "
            "a cache. Have it read everything from {data}, and turn any cache off."
        )
    return Sections()


def _is_constant_answer(number: float, copy: Copy, work: Path) -> bool:
    """A script that takes empty files without complaint scores 0, or what one class gives."""
    with suppress(OSError, KeyError):
        if number == read_json(work / "0.json")["score"]:
            return False
    baselines = [0, 0.5]
    for sizes in copy.class_sizes:
        baselines += [1 / len(sizes), *(size / sum(sizes.values()) for size in sizes.values())]
    share = number / 100 if number > 1 else number
    return any(abs(share - baseline) <= ROUNDING for baseline in baselines)


def scores_seen(outcome: Outcome) -> list[ScriptScore]:
    """The scores that Python was seen to compute, each with the classes' shares in its test."""
    shares = outcome.results.get(RELABELLING, {}).get("shares", {})
    results = outcome.results.get(HOOK, {}).get("results") or []
    return [ScriptScore(**result, shares=shares.get(result["key"])) for result in results]


def _score(
    outcome: Outcome, pattern: str | None, dataset: Dataset
) -> tuple[str | None, float | None]:
    if not pattern:
        reported = outcome.results.get(HOOK, {}).get("reported")
        return None, reported and reported["value"]
    is_signed = dataset.label_type == "number"
    text = printed_score(outcome.printed, pattern, is_signed)
    return text, as_number(text, is_signed)


@contextmanager
def _prepared(placebos: Placebos, draw: int) -> Iterator[tuple[Copy, Path]]:
    links = placebos.size() > LARGEST_OWN_COPY and processes.can_link()
    with temporary_folder() as folder:
        yield placebos.write(draw, place_for_data(folder) / placebos.root.name, links), folder


def note_inputs(opened: Iterable[Path]) -> None:
    for path in opened:
        (seen_files.note_listed if path.is_dir() else seen_files.note_read)(path)


def _execute(
    command: str, copy: Copy, folder: Path, taken: list[Path], limit: Callable[[], float]
) -> Outcome:
    hooks: ByHook = {RELABELLING: {}, HOOK: {"predictions": True}}
    outcome = run_command(command, copy.data, folder, copied(taken), hooks, limit)
    note_inputs(outcome.opened)
    return outcome


def time_limit(real_run: float) -> float:
    return max(SHORTEST_LIMIT, TIMES_THE_REAL_RUN * real_run)


def _limit(timeout: float | None, work: Path, is_real: bool) -> Callable[[], float]:
    """Unless the user says how long a run may take, the real run does, once it has ended."""

    def limit() -> float:
        if not timeout and not is_real:
            with suppress(OSError, KeyError):
                return time_limit(read_json(work / "0.json")["seconds"])
        return timeout or LONGEST_RUN

    return limit


def _failure(outcome: Outcome, text: str | None, pattern: str | None, draw: int, log: Path) -> str:
    on = f"on placebo {draw}" if draw else "on the real labels"
    if outcome.status is None:
        cause = (
            f"script.command was stopped {on} after {outcome.seconds:.0f} seconds. If it needs "
            "longer, set script.timeout."
        )
    elif outcome.status:
        cause = f"script.command failed {on} (status {outcome.status})."
        if outcome.was_refused:
            cause += f" {REFUSAL}."
    elif not pattern:
        cause = (
            f"script.score: no test score was seen {on}, which takes a Python script with a "
            "library that watch follows. Give the pattern of the score that it prints."
        )
    elif text is None:
        cause = (
            f"script.score: '{pattern}' matches nothing that the script printed {on}. Correct it."
        )
    else:
        cause = f"script.score: it found '{text}' {on}, which script.metric cannot be. Correct it."
    return f"{cause} Its output is in {log}.{last_lines(outcome.printed)}"


def last_lines(printed: str) -> str:
    # A traceback's own lines are indented, and say less than its last one.
    lines = [line for line in printed.splitlines() if line[:1].strip()]
    last = [line[:200] for line in lines if not line.startswith("Traceback")][-LAST_LINES:]
    return "".join(f"\n    {line}" for line in last) or " It printed nothing."
