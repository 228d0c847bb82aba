"""The jobs that run the script: watched on the real labels, and then on each placebo."""

import shutil
from pathlib import Path

import numpy as np

from eegleak.audit.moves import FILES, Moves, agreement
from eegleak.core.errors import InputError, NotApplicable
from eegleak.core.files import Json, read_json
from eegleak.harness.launch import Outcome, Script, run_script, temporary_folder
from eegleak.harness.system.processes import KILLED
from eegleak.placebos.runs import (
    RELABELLING,
    SHORTEST_LIMIT,
    TIMES_THE_REAL_RUN,
    last_lines,
    note_inputs,
    tested,
)
from eegleak.tracing import watching

HOLDING_OUT = "eegleak.tracing.held_out.hook"


def watch(
    script: Script, subject: str | None, people: Path, labels: Path, printed: Path, threads: int = 1
) -> Json:
    """`people` and `labels` are what later runs need of this one."""
    with temporary_folder() as folder:
        hooks = {RELABELLING: {"save": str(folder / "labels.npz"), "subject": subject}}
        told = watching.watch(script, folder, subject, True, threads, seed=0, hooks=hooks)
        for output in (people, labels):
            if (folder / output.name).exists():
                shutil.move(folder / output.name, output)
            else:
                np.savez(output)
    note_inputs(map(Path, told.pop("opened")))
    output = told.pop("printed")
    if told["failure"] and not told["results"] and told["status"] != 1:
        print(output)
        raise InputError(f"{script.path} failed: {told['failure']}.{last_lines(output)}")
    printed.write_text(output, encoding="utf-8")
    return told


def run_again(script: Script, told: Json, people: Path, folder: Path, hooks: Json) -> Outcome:
    """A further confined run. `hooks` start before watch's own."""
    hooks = hooks | {watching.HOOK: watching.again(told, people.parent.absolute())}
    limit = max(SHORTEST_LIMIT, TIMES_THE_REAL_RUN * told["seconds"])
    outcome = run_script(script, folder, hooks, timeout=limit, seed=told["again"]["seed"])
    note_inputs(outcome.opened)
    print(outcome.printed)
    if outcome.status in KILLED:
        raise InputError(
            f"{script.path} was killed, most likely for its memory. Run the same command again "
            "with fewer --cores; finished runs are kept."
        )
    return outcome


def held_out_hook(told: Json, turn: int | None) -> Json:
    """Without a turn, the script's last model is fitted again."""
    files = told["people"]["files"] or {}
    return {HOLDING_OUT: {"refit": True} if turn is None else {"turn": turn, "files": files}}


def first_placebo(
    script: Script, subject: str | None, watched: Path, people: Path, labels: Path
) -> Json:
    """Try the likeliest ways to move the labels, until the script's labels are seen to move."""
    told = read_json(watched)
    if not told["results"]:
        return {"why": "it was not seen to score a model on test rows"}
    moves = _moves(told, labels)
    why = (
        "its labels were not found in a column or an array that it reads, nor in the names of "
        "people's files"
    )
    for way in moves.to_try():
        run = placebo_run(script, subject, told, people, labels, way, 1)
        if "why" in run:
            why = run["why"] if moves.is_safe_unchecked(way) else why
            continue
        if run["moved"] and (run["agreement"] is not None or moves.is_safe_unchecked(way)):
            return run
        if run["failure"] and not run["results"] and moves.is_safe_unchecked(way):
            why = f"it failed on one that permutes {run['permuted']} ({run['failure']})"
    return {"why": why}


def placebo(
    script: Script,
    subject: str | None,
    watched: Path,
    people: Path,
    labels: Path,
    first: Path,
    draw: int,
) -> Json:
    if "way" in (found := read_json(first)):
        return placebo_run(script, subject, read_json(watched), people, labels, found["way"], draw)
    return {}


def _moves(told: Json, labels: Path) -> Moves:
    return Moves(told["results_of"].get(RELABELLING) or {}, told["people"] or {}, labels)


def placebo_run(
    script: Script,
    subject: str | None,
    told: Json,
    people: Path,
    labels: Path,
    way: int,
    draw: int,
    is_held_out: bool = False,
) -> Json:
    with temporary_folder() as folder:
        try:
            options, permuted = _moves(told, labels).options(way, draw, folder)
        except NotApplicable as reason:
            return {"why": str(reason)}
        saved = folder / "labels.npz"
        options |= {"save": str(saved), "subject": subject, "is_placebo": True}
        hooks = {RELABELLING: options} | (held_out_hook(told, draw) if is_held_out else {})
        outcome = run_again(script, told, people, folder, hooks)
        moved, kept = agreement(labels, saved) if saved.exists() else (False, None)
    results = tested(outcome)
    if is_held_out:
        apart = outcome.results.get(HOLDING_OUT, {}).get("tested", ())
        results = [result for result in results if result["key"] in apart]
    return {
        "way": way,
        "permuted": permuted,
        # Where files trade names, the same labels in the same order are what is wanted.
        "moved": moved or (way == FILES and kept is None and bool(results)),
        "agreement": kept,
        "failure": outcome.failure,
        "results": results,
    }
