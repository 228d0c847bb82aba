"""The score on each rung, and the fall at each step."""

from matplotlib.figure import Figure

from eegleak.core.files import Json
from eegleak.drawing import marks, style

RUNG_NAMES = {
    "mixed": "Mixed",
    "blocked": "Blocked\nin time",
    "other_session": "Other\nsessions",
    "unseen": "Unseen\npeople",
}


def draw(summary: Json) -> dict[str, Figure]:
    entries = summary["ladder"]
    figure, (left, right) = style.panels(columns=2, height=3.1)
    rungs = [rung for rung in RUNG_NAMES if all(entry[rung] is not None for entry in entries)]
    parts = [part for part in ("time", "session", "identity") if all(e[part] for e in entries)]
    for index, entry in enumerate(entries):
        look = marks.look(summary, entry["classifier"])
        left.plot([entry[rung] for rung in rungs], label=entry["classifier"], **look)
        for place, part in enumerate(parts):
            marks.point(
                right,
                place + (index - (len(entries) - 1) / 2) * 0.5 / len(entries),
                entry[part],
                **look,
            )
    style.mark_chance(left, marks.chance(summary))
    left.set_xticks(range(len(rungs)), [RUNG_NAMES[rung] for rung in rungs])
    left.set(ylabel="Balanced accuracy", title="The rungs", xlim=(-0.3, len(rungs) - 0.7))
    right.axhline(0, color=style.GREY, linewidth=0.8)
    right.set_xticks(range(len(parts)), [part.capitalize() for part in parts])
    right.set(
        ylabel="Fall, with its 95% interval", title="The steps", xlim=(-0.5, len(parts) - 0.5)
    )
    style.legend(figure)
    return {"ladder": figure}
