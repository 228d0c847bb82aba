"""The losses of each model beside those of the identity probe, as rows and on the scalp."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from eegleak.analyses.drivers import KINDS, REGIONS, Kind, Losses
from eegleak.analyses.summary import Summary
from eegleak.drawing import marks, style

MOST_RANKED_ROWS = 10
MOST_NAMED_CHANNELS = 32
PROBE = "Naming the person"
PROBE_LOOK = style.Look(color=style.GREY, marker="o")


def draw(summary: Summary) -> dict[str, Figure]:
    figures = {"drivers": _rows(summary)}
    maps: list[tuple[str, Losses]] = [(d.classifier, d) for d in summary.drivers if d.positions]
    if maps:
        if (probe := summary.identity_drivers) and probe.positions:
            maps.append((PROBE, probe))
        figures["drivers_scalp"] = _scalps(maps)
    return figures


def _drawn_rows(summary: Summary) -> list[tuple[Kind, str]]:
    """All bands and regions, and the largest losses among what no scalp map shows."""
    largest: dict[tuple[Kind, str], float] = {}
    for entry in summary.drivers:
        for kind in KINDS:
            for row in [] if kind == "channels" and entry.positions else entry[kind]:
                largest[kind, row.name] = max(
                    row.change.value, largest.get((kind, row.name), -np.inf)
                )
    ranked = sorted(largest, key=lambda key: -largest[key])
    usual = ["delta", *summary.settings.bands, *REGIONS]
    whole = [key for key in ranked if key[0] in ("bands", "regions")]
    whole.sort(key=lambda key: (key[0], [*usual, key[1]].index(key[1])))
    return whole + [key for key in ranked if key not in whole][:MOST_RANKED_ROWS]


def _rows(summary: Summary) -> Figure:
    keys, entries, probe = _drawn_rows(summary), summary.drivers, summary.identity_drivers
    height = 1.4 + len(keys) * (0.14 + 0.08 * len(entries))
    figure, panels = style.panels(columns=2 if probe else 1, height=height, sharey=True)

    def mark(axes: Axes, entry: Losses, shift: float, label: str, look: style.Look) -> None:
        changes = {(kind, row.name): row.change for kind in KINDS for row in entry[kind]}
        for place, key in enumerate(keys):
            if key in changes:
                marks.point(axes, place + shift, changes[key], label, look)

    for index, entry in enumerate(entries):
        shift = 0.7 * (index - (len(entries) - 1) / 2) / len(entries)
        look = style.look_of(entry.classifier, summary.models)
        mark(panels[0], entry, shift, entry.classifier, look)
    panels[0].set(title="Predicting the label", xlabel=f"Loss in {summary.scale.name}")
    if probe:
        mark(panels[1], probe, 0, "", PROBE_LOOK)
        panels[1].set(title=PROBE, xlabel="Loss in share named right")
    for axes in panels:
        marks.change_axis(axes, "x")
        for place in range(1, len(keys)):
            colour = style.PALE if keys[place][0] == keys[place - 1][0] else style.GREY
            axes.axhline(place - 0.5, color=colour, linewidth=0.6, zorder=0)
    panels[0].set_yticks(range(len(keys)), [style.short(name) for _, name in keys])
    panels[0].set_ylim(len(keys) - 0.5, -0.5)
    return style.legend(figure)


def _scalps(maps: list[tuple[str, Losses]]) -> Figure:
    """One disc an electrode. Nothing is known between them, so nothing is interpolated."""
    columns = 3 if len(maps) in (3, 5, 6) else 2
    rows = -(-len(maps) // columns)
    figure, panels = style.panels(rows, columns, height=0.6 + rows * 5.2 / columns)
    largest = max(abs(row.change.value) for _, entry in maps for row in entry.channels)
    reach = max(largest, marks.LEAST_REACH)  # or noise would take up every colour
    colours = ScalarMappable(cmap="RdBu_r")
    colours.set_clim(-reach, reach)
    for axes in panels:
        axes.set_axis_off()
    for axes, (title, entry) in zip(panels, maps, strict=False):
        _scalp(axes, entry, colours, 1 / columns)
        axes.set(aspect="equal", xlim=(-1.4, 1.4), ylim=(-1.4, 1.4), title=style.short(title))
    label = "Loss without the channel"
    figure.colorbar(colours, ax=panels, location="bottom", shrink=0.5, aspect=25, label=label)
    return figure


def _scalp(axes: Axes, entry: Losses, colours: ScalarMappable, size: float) -> None:
    assert entry.positions
    is_sparse = len(entry.channels) <= MOST_NAMED_CHANNELS
    axes.add_patch(Circle((0, 0), 1.2, fill=False, color=style.GREY))
    axes.plot([-0.12, 0, 0.12], [1.195, 1.35, 1.195], color=style.GREY, linewidth=1)
    for row in entry.channels:
        (x, y), loss = entry.positions[row.name], row.change.value
        edge, width = ("black", 2) if row.is_driver else (style.GREY, 0.4)
        (fill,) = colours.to_rgba(np.array([loss]))
        axes.add_patch(Circle((x, y), 0.15 if is_sparse else 0.07, fc=fill, ec=edge, lw=width))
        if is_sparse:
            ink = "white" if abs(loss) > 0.6 * colours.get_clim()[1] else "black"
            name, points = row.name.replace("-", "\n"), size * (15 if len(row.name) < 4 else 11)
            axes.text(x, y, name, ha="center", va="center", fontsize=points, color=ink)
