"""One figure for each question of the audit."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from eegleak.core.files import Json
from eegleak.drawing import style

RUNG_NAMES = {
    "mixed": "Mixed",
    "blocked": "Blocked\nin time",
    "other_session": "Other\nsessions",
    "unseen": "Unseen\npeople",
}
MOST_CHANNEL_BARS = 30


def _chance(summary: Json) -> float:
    return 1 / len(summary["data"]["classes"])


def _look(summary: Json, classifier: str) -> Json:
    return style.series(summary["settings"]["classifiers"].index(classifier))


def _point(axes: Axes, place: float, estimate: Json, sideways: bool = False, **look: Any) -> None:
    """An estimate with its interval, if it has one."""
    step = -1 if sideways else 1
    axes.plot(*([place], [estimate["value"]])[::step], linestyle="none", **look)
    if estimate["ci"]:
        axes.plot(*([place, place], estimate["ci"])[::step], color=look["color"], linewidth=1.4)


def verdict(summary: Json) -> Figure:
    entries = summary["verdict"]
    figure, (axes,) = style.panels(height=1.2 + 0.45 * len(entries))
    for place, entry in enumerate(entries):
        for key, shift, colour, marker, label in (
            ("new_subjects", -0.14, style.BLUE, "s", "New people"),
            ("known_subjects", 0.14, style.GREEN, "^", "New data from known people"),
        ):
            if entry[key]:
                _point(
                    axes, place + shift, entry[key], True, color=colour, marker=marker, label=label
                )
    style.mark_chance(axes, _chance(summary), vertical=True)
    axes.set_yticks(range(len(entries)), [style.short(entry["classifier"]) for entry in entries])
    axes.set(ylim=(len(entries) - 0.5, -0.5), xlabel="Balanced accuracy, with its 95% interval")
    axes.set_xlim(right=1.005)
    style.legend(figure)
    return figure


def ladder(summary: Json) -> Figure:
    entries = summary["ladder"]
    figure, (left, right) = style.panels(columns=2, height=3.1)
    rungs = [rung for rung in RUNG_NAMES if all(entry[rung] is not None for entry in entries)]
    parts = [part for part in ("time", "session", "identity") if all(e[part] for e in entries)]
    for index, entry in enumerate(entries):
        look = _look(summary, entry["classifier"])
        left.plot([entry[rung] for rung in rungs], label=entry["classifier"], **look)
        for place, part in enumerate(parts):
            _point(
                right,
                place + (index - (len(entries) - 1) / 2) * 0.5 / len(entries),
                entry[part],
                **look,
            )
    style.mark_chance(left, _chance(summary))
    left.set_xticks(range(len(rungs)), [RUNG_NAMES[rung] for rung in rungs])
    left.set(ylabel="Balanced accuracy", title="The rungs", xlim=(-0.3, len(rungs) - 0.7))
    right.axhline(0, color=style.GREY, linewidth=0.8)
    right.set_xticks(range(len(parts)), [part.capitalize() for part in parts])
    right.set(
        ylabel="Fall, with its 95% interval", title="The steps", xlim=(-0.5, len(parts) - 0.5)
    )
    style.legend(figure)
    return figure


def nulls(summary: Json) -> Figure:
    classifiers = list(dict.fromkeys(entry["classifier"] for entry in summary["nulls"]))
    figure, panels = style.panels(
        len(classifiers), height=0.9 + 1.3 * len(classifiers), sharex=True
    )
    every = [value for entry in summary["nulls"] for value in (*entry["values"], entry["observed"])]
    bins = np.linspace(min(every) - 0.01, max(every) + 0.01, 70)
    for entry in summary["nulls"]:
        axes = panels[classifiers.index(entry["classifier"])]
        colour, marker = style.PROTOCOL_LOOKS[entry["protocol"]]
        name = style.PROTOCOL_NAMES[entry["protocol"]]
        counts, _ = np.histogram(entry["values"], bins)
        axes.stairs(counts, bins, fill=True, color=colour, alpha=0.5, label=f"{name}: permuted")
        axes.axvline(
            entry["observed"],
            color=colour,
            marker=marker,
            markevery=[1],
            clip_on=False,
            label=f"{name}: true",
        )
        axes.set(ylabel="Permutations")
        axes.set_title(entry["classifier"], loc="left")
    panels[-1].set_xlabel("Balanced accuracy")
    style.legend(figure)
    return figure


def identity_map(summary: Json) -> Figure:
    result = summary["identity_map"]
    figure, panels = style.panels(columns=2 if result["channels"] else 1, height=3.2)
    bars = {"All features": result["accuracy"], "Across recordings": result["across_recordings"]}
    pairs = [pair for pair in bars.items() if pair[1] is not None] + list(result["bands"].items())
    _bars(panels[0], pairs, result["chance"])
    if result["positions"]:
        _scalp(figure, panels[1], result["channels"], result["positions"])
    elif result["channels"]:
        best = sorted(result["channels"].items(), key=lambda pair: -pair[1])[:MOST_CHANNEL_BARS]
        _bars(panels[1], best, result["chance"])
    style.legend(figure)
    return figure


def _bars(axes: Axes, pairs: list[tuple[str, float]], chance: float) -> None:
    axes.barh(range(len(pairs)), [value for _, value in pairs], color=style.BLUE)
    axes.set_yticks(range(len(pairs)), [style.short(name) for name, _ in pairs])
    axes.invert_yaxis()
    axes.set(xlim=(0, 1), xlabel="Share of windows whose person is named")
    style.mark_chance(axes, chance, vertical=True)


def _scalp(figure: Figure, axes: Axes, accuracy: dict[str, float], positions: Json) -> None:
    """One disc an electrode. Nothing is known between them, so nothing is interpolated."""
    x, y = np.array(list(positions.values())).T
    values = np.array([accuracy[name] for name in positions])
    is_sparse = len(positions) <= 32
    axes.add_patch(Circle((0, 0), 1.2, fill=False, color=style.GREY))
    axes.plot([-0.12, 0, 0.12], [1.195, 1.35, 1.195], color=style.GREY, linewidth=1)
    discs = axes.scatter(x, y, 300 if is_sparse else 80, values, cmap="cividis", zorder=2)
    for name, value in zip(positions, values, strict=True) if is_sparse else ():
        colour = "white" if value < values.min() + 0.55 * np.ptp(values) else "black"
        left, up = positions[name]
        axes.text(left, up, name, ha="center", va="center", fontsize=6.5, color=colour)
    axes.set(aspect="equal", xlim=(-1.4, 1.4), ylim=(-1.4, 1.4), title="Each channel alone")
    axes.set_axis_off()
    figure.colorbar(discs, ax=axes, shrink=0.75)


def erasure(summary: Json) -> Figure:
    figure, panels = style.panels(columns=2, sharey=True)
    versions = {
        "plain": "Nothing\nerased",
        "random": "Random\ncontrol",
        "erased": "Identity\nerased",
    }
    for axes, protocol in zip(panels, ("random_window", "subject_held_out"), strict=True):
        for entry in summary["erasure"]:
            if entry["protocol"] == protocol:
                name = entry["classifier"]
                axes.plot(
                    [entry[version] for version in versions], label=name, **_look(summary, name)
                )
        style.mark_chance(axes, _chance(summary))
        axes.set_xticks(range(len(versions)), versions.values())
        axes.set(title=style.PROTOCOL_NAMES[protocol], xlim=(-0.3, 2.3))
    panels[0].set_ylabel("Balanced accuracy")
    style.legend(figure)
    return figure


def calibration(summary: Json) -> Figure:
    figure, (left, right) = style.panels(columns=2, sharey=True, width_ratios=[3, 1])
    for index, entry in enumerate(summary["calibration"]):
        look = _look(summary, entry["classifier"])
        _curve(left, entry["labelled"], "windows", label=entry["classifier"], **look)
        if entry["standardised"]:
            _point(right, index, entry["standardised"], **look)
    for axes in (left, right):
        style.mark_chance(axes, _chance(summary))
    left.set(xlabel="Labelled windows a class from the new person", ylabel="Balanced accuracy")
    right.set(
        xlabel="Standardised by\ntheir own windows",
        xticks=[],
        xlim=(-1, len(summary["calibration"])),
    )
    style.legend(figure)
    return figure


def subject_curve(summary: Json) -> Figure:
    figure, (axes,) = style.panels()
    for entry in summary["subject_curve"]:
        _curve(
            axes,
            entry["points"],
            "subjects",
            label=entry["classifier"],
            **_look(summary, entry["classifier"]),
        )
    style.mark_chance(axes, _chance(summary))
    axes.set(xlabel="People in training", ylabel="Balanced accuracy on new people")
    style.legend(figure)
    return figure


def _curve(axes: Axes, points: list[Json], key: str, **look: Any) -> None:
    sizes = [point[key] for point in points]
    axes.plot(sizes, [point["value"] for point in points], **look)
    if points and all(point["ci"] for point in points):
        low, high = zip(*(point["ci"] for point in points), strict=True)
        axes.fill_between(sizes, low, high, color=look["color"], alpha=0.13, linewidth=0)
    axes.set_xticks(sizes)
