"""One look for every figure: Okabe and Ito's colours, with shapes that repeat what they say."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eegleak.drawing.scale import METRIC_NAMES as METRIC_NAMES

BLUE, ORANGE, GREEN, PINK, SKY, RED = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
)
GREY, PALE = "#555555", "#D9D9D9"
SERIES = list(zip([BLUE, RED, GREEN, PINK, SKY, ORANGE, GREY], "osD^vPX", strict=True))
PROTOCOL_LOOKS = {
    "random_window": (ORANGE, "o"),
    "subject_held_out": (BLUE, "s"),
    "leave_one_subject_out": (SKY, "D"),
    "session_held_out": (GREEN, "^"),
    "site_held_out": (PINK, "v"),
    "stimulus_held_out": (RED, "X"),
    "own": (GREY, "P"),
}
PROTOCOL_NAMES = {
    "random_window": "Window split",
    "subject_held_out": "People held out",
    "leave_one_subject_out": "One person left out",
    "session_held_out": "Sessions held out",
    "site_held_out": "Sites held out",
    "stimulus_held_out": "People and stimuli held out",
    "own": "Your own split",
}
WIDTH_INCHES = 6.0  # narrow enough to be read on a phone
LEGEND_CHARACTERS = 88
RC: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # an id such as $x$ is text
    "savefig.dpi": 200,
}


def panels(
    rows: int = 1, columns: int = 1, height: float = 2.9, **shared: Any
) -> tuple[Figure, list[Axes]]:
    figure = Figure((WIDTH_INCHES, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **shared).ravel())


def series(index: int) -> dict[str, Any]:
    colour, marker = SERIES[index % len(SERIES)]
    return {"color": colour, "marker": marker, "markersize": 5}


def mark_chance(axes: Axes, chance: float, vertical: bool = False) -> None:
    line = axes.axvline if vertical else axes.axhline
    line(chance, color=GREY, linestyle=":", linewidth=1, label="Chance", zorder=1)


def legend(figure: Figure) -> None:
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    fitting = LEGEND_CHARACTERS // (max(map(len, entries), default=0) + 6)
    figure.legend(
        list(entries.values()),
        list(entries),
        loc="outside lower center",
        ncols=max(1, min(4, fitting)),
    )


def short(text: str, most: int = 18) -> str:
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-most // 2 :]}"
