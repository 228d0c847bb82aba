"""The probe's accuracy by band, and by channel on the scalp."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from eegleak.analyses.summary import Summary
from eegleak.drawing import style

MOST_CHANNEL_BARS = 30


def draw(summary: Summary) -> dict[str, Figure]:
    if not (result := summary.identity_map):
        return {}
    figure, panels = style.panels(columns=2 if result.channels else 1, height=3.2)
    bars = {"All features": result.accuracy, "Across recordings": result.across_recordings}
    pairs = [(name, value) for name, value in bars.items() if value is not None]
    _bars(panels[0], [*pairs, *result.bands.items()], result.chance)
    if result.positions:
        _scalp(panels[1], result.channels, result.positions, result.chance)
    elif result.channels:
        best = sorted(result.channels.items(), key=lambda pair: -pair[1])[:MOST_CHANNEL_BARS]
        _bars(panels[1], best, result.chance)
    return {"identity_map": style.legend(figure)}


def _bars(axes: Axes, pairs: list[tuple[str, float]], chance: float) -> None:
    axes.barh(range(len(pairs)), [value for _, value in pairs], color=style.BLUE)
    axes.set_yticks(range(len(pairs)), [style.short(name) for name, _ in pairs])
    axes.invert_yaxis()
    axes.set(xlim=(0, 1), xlabel="Share of windows named right")
    style.mark_chance(axes, chance, vertical=True)


def _scalp(
    axes: Axes, accuracy: dict[str, float], positions: dict[str, list[float]], chance: float
) -> None:
    """One disc an electrode. Nothing is known between them, so nothing is interpolated."""
    x, y = np.array(list(positions.values())).T
    values = np.array([accuracy[name] for name in positions])
    is_sparse = len(positions) <= 32
    axes.add_patch(Circle((0, 0), 1.2, fill=False, color=style.GREY))
    axes.plot([-0.12, 0, 0.12], [1.195, 1.35, 1.195], color=style.GREY, linewidth=1)
    top = min(1.0, max(values.max(), 3 * chance))  # or noise would take up every colour
    discs = axes.scatter(x, y, 220 if is_sparse else 60, values, cmap="cividis", vmin=0, vmax=top)
    for name, value in zip(positions, values, strict=True) if is_sparse else ():
        colour = "white" if value < 0.55 * top else "black"
        left, up = positions[name]
        axes.text(left, up, name, ha="center", va="center", fontsize=6.5, color=colour)
    axes.set(aspect="equal", xlim=(-1.4, 1.4), ylim=(-1.4, 1.4), title="Each channel alone")
    axes.set_axis_off()
    axes.figure.colorbar(discs, ax=axes, shrink=0.75)
