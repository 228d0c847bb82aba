"""The jobs that run the script: watched on the real labels, and then on each placebo."""

import shutil
from pathlib import Path

import numpy as np

from eegleak.audit.label_sources import FILES, LabelSources, agreement
from eegleak.audit.results import LEAK, PlaceboRun, WatchedRun
from eegleak.core.errors import InputError, NotApplicable
from eegleak.files.writing import read_json
from eegleak.harness.launch import Outcome, Script, run_script, temporary_folder
from eegleak.harness.request import ByHook
from eegleak.harness.system.processes import KILLED
from eegleak.placebos.runs import RELABELLING, last_lines, note_inputs, scores_seen, time_limit
from eegleak.tracing import watching

HOLDING_OUT = "eegleak.tracing.held_out.hook"
SEED = 0


def watch(
    script: Script, subject: str | None, people: Path, labels: Path, printed: Path, threads: int = 1
) -> WatchedRun:
    """`people` and `labels` are what later runs need of this one."""
    with temporary_folder() as folder:
        hooks = {RELABELLING: {"save": str(folder / "labels.npz"), "subject": subject}}
        account, outcome = watching.watch(script, folder, subject, True, threads, SEED, hooks=hooks)
        for output in (people, labels):
            if (folder / output.name).exists():
                shutil.move(folder / output.name, output)
            else:
                np.savez(output)
    note_inputs(outcome.opened)
    text, label_sources = outcome.printed, outcome.results.get(RELABELLING) or {}
    run = WatchedRun(
        **account.as_json(), **label_sources, text=str(account), seconds=outcome.seconds
    )
    if run.failure and not run.results and run.status != LEAK:
        print(text)
        raise InputError(f"{script.path} failed: {run.failure}.{last_lines(text)}")
    printed.write_text(text, encoding="utf-8")
    return run


class Reruns:
    """Further confined runs of a script that was watched on its `real` labels."""

    def __init__(self, script: Script, subject: str | None, watched: Path, people: Path) -> None:
        self.script, self.subject, self.people = script, subject, people
        self.real = WatchedRun(**read_json(watched))

    def run(self, folder: Path, hooks: ByHook) -> Outcome:
        """`hooks` start before watch's own."""
        hooks = {**hooks, **watching.again(self.subject, self.people.parent.absolute())}
        limit = time_limit(self.real.seconds)
        outcome = run_script(self.script, folder, hooks, timeout=limit, seed=SEED)
        note_inputs(outcome.opened)
        print(outcome.printed)
        if outcome.status in KILLED:
            raise InputError(
                f"{self.script.path} was killed, most likely for its memory. Run the same command "
                "again with fewer --cores; finished runs are kept."
            )
        return outcome

    def new_split(self, turn: int) -> ByHook:
        """The hook that replaces the script's split by one that holds people out."""
        files = self.real.people and self.real.people.files
        return {HOLDING_OUT: {"turn": turn, "files": files or {}}}

    def placebo(self, labels: Path, source: int, draw: int, held_out: bool = False) -> PlaceboRun:
        with temporary_folder() as folder:
            try:
                options, permuted = LabelSources(self.real, labels).options(source, draw, folder)
            except NotApplicable as reason:
                return PlaceboRun(why=str(reason))
            saved = folder / "labels.npz"
            options = {**options, "save": str(saved), "subject": self.subject, "is_placebo": True}
            splitting = self.new_split(draw) if held_out else {}
            outcome = self.run(folder, {RELABELLING: options, **splitting})
            moved, kept = agreement(labels, saved) if saved.exists() else (False, None)
        results = scores_seen(outcome)
        if held_out:
            apart = outcome.results.get(HOLDING_OUT, {}).get("tested", ())
            results = [result for result in results if result.key in apart]
        return PlaceboRun(
            source=source,
            permuted=permuted,
            # Where files swap names, the same labels in the same order are what is wanted.
            moved=moved or (source == FILES and kept is None and bool(results)),
            agreement=kept,
            failure=outcome.failure,
            results=results,
        )


def first_placebo(
    script: Script, subject: str | None, watched: Path, people: Path, labels: Path
) -> PlaceboRun:
    """Permute the likeliest sources of the labels, until the script's labels are seen to move."""
    reruns = Reruns(script, subject, watched, people)
    if not reruns.real.results:
        return PlaceboRun(why="it was not seen to score a model on test rows")
    sources = LabelSources(reruns.real, labels)
    why = (
        "its labels were not found in a column or an array that it reads, nor in the names of "
        "people's files"
    )
    for source in sources.to_try():
        run, is_likely = reruns.placebo(labels, source, 1), sources.is_likely(source)
        if run.moved and (run.agreement is not None or is_likely):
            return run
        if is_likely and run.why:
            why = run.why
        elif is_likely and run.failure and not run.results:
            why = f"it failed on one that permutes {run.permuted} ({run.failure})"
    return PlaceboRun(why=why)


def placebo(
    script: Script,
    subject: str | None,
    watched: Path,
    people: Path,
    labels: Path,
    first: Path,
    draw: int,
) -> PlaceboRun:
    if (source := PlaceboRun(**read_json(first)).source) is None:
        return PlaceboRun()
    return Reruns(script, subject, watched, people).placebo(labels, source, draw)
