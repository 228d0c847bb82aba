"""The scores with identity erased, and with as much erased at random."""

from matplotlib.figure import Figure

from eegleak.core.files import Json
from eegleak.drawing import marks, style


def draw(summary: Json) -> dict[str, Figure]:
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
                    [entry[version] for version in versions],
                    label=name,
                    **marks.look(summary, name),
                )
        style.mark_chance(axes, marks.chance(summary))
        axes.set_xticks(range(len(versions)), versions.values())
        axes.set(title=style.PROTOCOL_NAMES[protocol], xlim=(-0.3, 2.3))
    panels[0].set_ylabel("Balanced accuracy")
    style.legend(figure)
    return {"erasure": figure}
