"""Names in `dataset.events` that start with a run or a session, as in `4/T1`."""

import re
from collections.abc import Iterable, Mapping

from eegleak.core.errors import InputError, listing


def plain_id(name: str) -> str:
    """04 is 4, and sub-P01 is p1."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", re.sub(r"^(sub|ses|run)-", "", name.lower()))


def scopes(session: str | None, run: str | None) -> list[str]:
    """What a name may start with in this recording, the most particular first."""
    session, run = (plain_id((own or "").rpartition("/")[2]) for own in (session, run))
    names = [f"{session}/{run}", f"ses-{session}/run-{run}"] if session and run else []
    return names + [f"run-{run}", run] * bool(run) + [f"ses-{session}", session] * bool(session)


def without_doubt(
    events: Mapping[str, str], recordings: Iterable[tuple[str | None, str | None]]
) -> dict[str, str]:
    """Where a number is both a session and a run of these recordings, the names say which."""
    pairs = list(recordings)
    known = {
        kind: {plain_id(pair[index] or "") for pair in pairs} - {""}
        for index, kind in enumerate(("ses", "run"))
    }
    starts = {
        name: plain_id(name.split("/")[0])
        for name in events
        if name.count("/") == 1 and not name.startswith(("ses-", "run-"))
    }
    used = set(starts.values()) & (known["ses"] | known["run"])
    is_alike = all(plain_id(session or "") == plain_id(run or "") for session, run in pairs)
    if is_alike or not used & known["ses"] & known["run"]:
        return dict(events)
    fitting = [kind for kind in known if used <= known[kind]]
    if len(fitting) != 1:
        name = next(name for name in starts if starts[name] in known["ses"] & known["run"])
        raise InputError(
            f"dataset.events: '{starts[name]}' is both a session and a run. Say which is meant, "
            f"as in {listing([f'run-{name}', f'ses-{name}'])}."
        )
    return {
        f"{fitting[0]}-{name}" if starts.get(name) in used else name: label
        for name, label in events.items()
    }
