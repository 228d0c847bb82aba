"""One look for every figure: Okabe and Ito's colours, with shapes that repeat what they say."""

import base64
import io
from typing import Any, TypedDict

from matplotlib.axes import Axes
from matplotlib.figure import Figure


class Look(TypedDict):
    color: str
    marker: str


BLUE, ORANGE, GREEN = "#0072B2", "#E69F00", "#009E73"
PINK, SKY, RED = "#CC79A7", "#56B4E9", "#D55E00"
GREY, PALE, TINT = "#555555", "#D9D9D9", "#E8F2F9"
LOOKS = [
    Look(color=colour, marker=marker)
    for colour, marker in zip([BLUE, RED, GREEN, PINK, SKY, ORANGE, GREY], "osD^vPX", strict=True)
]
PROTOCOL_LOOKS = {
    "random_window": Look(color=ORANGE, marker="o"),
    "subject_held_out": Look(color=BLUE, marker="s"),
    "leave_one_subject_out": Look(color=SKY, marker="D"),
    "session_held_out": Look(color=GREEN, marker="^"),
    "site_held_out": Look(color=PINK, marker="v"),
    "stimulus_held_out": Look(color=RED, marker="X"),
    "own": Look(color=GREY, marker="P"),
    "same_session": Look(color=SKY, marker="<"),
    "next_session": Look(color=GREEN, marker=">"),
    "external": Look(color=GREY, marker="*"),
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
    "lines.markersize": 5,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # an id such as $x$ is text
    "savefig.dpi": 200,
}


def panels(
    rows: int = 1, columns: int = 1, height: float = 2.9, **shared: Any
) -> tuple[Figure, list[Axes]]:
    figure = Figure((WIDTH_INCHES, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **shared).ravel())


def look_of(model: str, models: list[str]) -> Look:
    """A model has the same colour and marker in every figure."""
    rounds, place = divmod(models.index(model), len(LOOKS))
    return Look(color=LOOKS[place]["color"], marker=LOOKS[(place + rounds) % len(LOOKS)]["marker"])


def mark_chance(axes: Axes, chance: float, vertical: bool = False) -> None:
    line = axes.axvline if vertical else axes.axhline
    line(chance, color=GREY, linestyle=":", linewidth=1, label="Chance", zorder=1)


def legend(figure: Figure) -> Figure:
    """Add one legend for all panels, with each label once."""
    handles = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if handles:
        room = int(LEGEND_CHARACTERS * figure.get_figwidth() / WIDTH_INCHES)
        columns = max(1, min(4, room // (max(map(len, handles)) + 6)))
        figure.legend(handles.values(), handles, loc="outside lower center", ncols=columns)
    return figure


def short(text: str, most: int = 18) -> str:
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-most // 2 :]}"


def as_base64(figure: Figure) -> str:
    """The figure as a PNG that can stand within a page."""
    figure.savefig(image := io.BytesIO(), format="png")
    return base64.b64encode(image.getvalue()).decode()
