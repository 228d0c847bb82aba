"""What many figures draw from the summary."""

from typing import Any

from matplotlib.axes import Axes

from eegleak.core.files import Json
from eegleak.drawing import style


def chance(summary: Json) -> float:
    return 1 / len(summary["data"]["classes"])


def look(summary: Json, classifier: str) -> Json:
    """A classifier has the same colour and marker in every figure."""
    return style.series(summary["settings"]["classifiers"].index(classifier))


def point(axes: Axes, place: float, estimate: Json, sideways: bool = False, **look: Any) -> None:
    """An estimate with its interval, if it has one."""
    step = -1 if sideways else 1
    axes.plot(*([place], [estimate["value"]])[::step], linestyle="none", **look)
    if estimate["ci"]:
        axes.plot(*([place, place], estimate["ci"])[::step], color=look["color"], linewidth=1.4)


def curve(axes: Axes, points: list[Json], key: str, **look: Any) -> None:
    """Estimates against their `key`, in a band of their intervals."""
    sizes = [step[key] for step in points]
    axes.plot(sizes, [step["value"] for step in points], **look)
    if points and all(step["ci"] for step in points):
        low, high = zip(*(step["ci"] for step in points), strict=True)
        axes.fill_between(sizes, low, high, color=look["color"], alpha=0.13, linewidth=0)
    axes.set_xticks(sizes)
