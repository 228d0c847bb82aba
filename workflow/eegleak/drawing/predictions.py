"""Predicted against true, for labels that are numbers."""

from matplotlib.figure import Figure

from eegleak.core.files import Json
from eegleak.drawing import style

PROTOCOLS = ("random_window", "subject_held_out")


def predicted_against_true(summary: Json) -> Figure | None:
    """A row for each model, whose two panels have the same range on both axes."""
    drawn = {
        (entry["classifier"], entry["protocol"]): entry["points"]
        for entry in summary.get("scores", ())
        if entry["subset"] == "all" and entry["protocol"] in PROTOCOLS and entry.get("points")
    }
    if not (names := list(dict.fromkeys(name for name, _ in drawn))):
        return None
    figure, panels = style.panels(len(names), 2, height=0.3 + 3.0 * len(names))
    for row, name in enumerate(names):
        own = {
            protocol: drawn[name, protocol] for protocol in PROTOCOLS if (name, protocol) in drawn
        }
        values = [v for points in own.values() for v in (*points["true"], *points["predicted"])]
        margin = 0.04 * (max(values) - min(values))
        span = min(values) - margin, max(values) + margin
        for axes, protocol in zip(panels[2 * row : 2 * row + 2], PROTOCOLS, strict=True):
            if protocol not in own:
                axes.remove()
                continue
            colour, marker = style.PROTOCOL_LOOKS[protocol]
            points = own[protocol]["true"], own[protocol]["predicted"]
            axes.plot(*points, marker, color=colour, markersize=2.5, alpha=0.5)
            axes.plot(span, span, color="black", linewidth=0.8, label="Perfect prediction")
            mean = summary["data"]["label"]["mean"]
            axes.axhline(mean, color=style.GREY, linestyle=":", label="Guessing the mean")
            axes.set(xlim=span, ylim=span, xlabel="True", ylabel="Predicted")
            axes.set_title(f"{style.short(name)}: {style.PROTOCOL_NAMES[protocol].lower()}")
    style.legend(figure)
    return figure
