"""Names in `dataset.events` that start with a run or a session, as in `4/T1`."""

import re
from collections.abc import Iterable, Mapping

from eegleak.core.errors import InputError


def plain_id(name: str) -> str:
    """04 is 4, and sub-P01 is p1."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", re.sub(r"^(sub|ses|run)-", "", name.lower()))


def scopes(session: str | None, run: str | None) -> list[str]:
    """What a name may start with in this recording, the most particular first."""
    session, run = (plain_id((own or "").rpartition("/")[2]) for own in (session, run))
    names = [f"{session}/{run}", f"ses-{session}/run-{run}"] if session and run else []
    for kind, own in (("run", run), ("ses", session)):
        if own:
            names += [f"{kind}-{own}", own]
    return names


def without_doubt(
    events: Mapping[str, str], recordings: Iterable[tuple[str | None, str | None]]
) -> dict[str, str]:
    """Where a number is both a session and a run of these recordings, the names say which."""
    pairs = [(plain_id(session or ""), plain_id(run or "")) for session, run in recordings]
    sessions, runs = {s for s, _ in pairs if s}, {r for _, r in pairs if r}
    bare = [name for name in events if name.count("/") == 1 and name[:4] not in ("ses-", "run-")]
    starts = {name: plain_id(name.split("/")[0]) for name in bare}
    starts = {name: start for name, start in starts.items() if start in sessions | runs}
    doubtful = [name for name in starts if starts[name] in sessions & runs]
    if not doubtful or all(session == run for session, run in pairs):
        return dict(events)
    if (are_runs := runs.issuperset(starts.values())) == sessions.issuperset(starts.values()):
        raise InputError(
            f"dataset.events: '{starts[doubtful[0]]}' is both a session and a run. Say which is "
            f"meant, as in run-{doubtful[0]}, ses-{doubtful[0]}."
        )
    kind = "run" if are_runs else "ses"
    return {f"{kind}-{name}" if name in starts else name: label for name, label in events.items()}
