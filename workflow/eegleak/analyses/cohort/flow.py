"""How many people, recordings and windows were lost at each step."""

from collections import Counter, defaultdict
from collections.abc import Container

from eegleak.analyses.cohort import Counts, Step
from eegleak.analyses.cohort.listing import Listed
from eegleak.core.findings import CHOSEN_REASONS
from eegleak.signal.results import LostWindows

Name = tuple[str, str]
"""A recording's subject and name."""

NOT_KEPT, SKIPPED, NOTHING_LEFT = "keep (recordings)", "skip_file", "no window left"
REJECTED = "above reject_uv"
UNREAD = (NOT_KEPT, SKIPPED)
WHY = {
    NOT_KEPT: "recordings of people or classes that were not chosen",
    SKIPPED: "recordings that lack a channel",
    "keep": "windows of people or classes that were not chosen",
    REJECTED: "windows above the amplitude limit",
    "flat": "windows with a flat signal",
    "shorter than a window": "stretches shorter than a window, each counted as one",
    NOTHING_LEFT: "recordings with no window remaining",
}


def flow(
    listed: list[Listed],
    read: Container[Name],
    dropped: list[LostWindows],
    analysed: dict[Name, int],
    without_events: Container[str] = (),
) -> list[Step]:
    """`analysed` has each recording's windows. A person is lost with their last recording.

    `without_events` are the people who have a recording that gave no window to drop.
    """
    windows, losses = Counter[str](), defaultdict(list)
    for entry in dropped:
        windows[entry.reason] += entry.windows
        losses[entry.subject].append(entry)
    by_window = sorted(windows, key=lambda r: (r not in CHOSEN_REASONS, r == REJECTED, r))
    order = [*UNREAD, *by_window, NOTHING_LEFT]
    sizes = Counter(own.subject for own in listed if (own.subject, own.name) in read)

    def lost_at(own: Listed) -> int:
        """Dropped windows are on record by person and label, which may fit several recordings."""
        if (own.subject, own.name) in analysed:
            return len(order)
        if not own.is_kept or (own.subject, own.name) not in read:
            return order.index(SKIPPED if own.is_kept else NOT_KEPT)
        theirs = losses[own.subject]
        reasons = {e.reason for e in theirs if e.label == own.label} or {e.reason for e in theirs}
        is_sure = len(reasons) == 1 or sizes[own.subject] == 1
        if not reasons or not is_sure or own.subject in without_events:
            return order.index(NOTHING_LEFT)
        return max(map(order.index, reasons))

    places, last = list(map(lost_at, listed)), dict[str, int]()
    for own, place in zip(listed, places, strict=True):
        last[own.subject] = max(place, last.get(own.subject, 0))
    recordings, people = Counter(places), Counter(last.values())

    def left_from(first: int) -> Counts:
        is_uncut = any(recordings[place] for place in range(first, len(UNREAD)))
        later = sum(windows[reason] for reason in order[first:])
        return Counts(
            people=sum(count for place, count in people.items() if place >= first),
            recordings=sum(count for place, count in recordings.items() if place >= first),
            windows=None if is_uncut else sum(analysed.values()) + later,
        )

    nothing = Counts(people=0, recordings=0, windows=0)
    steps = [Step(reason="listed", why="listed", lost=nothing, left=left_from(0))]
    for place, reason in enumerate(order):
        if recordings[place] or windows[reason]:
            count = None if reason in UNREAD else windows[reason]
            lost = Counts(people=people[place], recordings=recordings[place], windows=count)
            why = WHY.get(reason, f"windows {reason}")
            steps.append(Step(reason=reason, why=why, lost=lost, left=left_from(place + 1)))
    return steps
