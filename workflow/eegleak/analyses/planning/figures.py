"""The reach of the interval against the size of the cohort."""

from matplotlib.figure import Figure

from eegleak.core.files import Json
from eegleak.drawing import marks, style


def draw(summary: Json) -> dict[str, Figure]:
    figure, (axes,) = style.panels(height=2.3)
    for name in dict.fromkeys(row["classifier"] for row in summary["planning"]):
        reach = {
            r["people"]: r["half_width"] for r in summary["planning"] if r["classifier"] == name
        }
        axes.plot(list(reach), list(reach.values()), label=name, **marks.look(summary, name))
        axes.set_xticks(list(reach))
    axes.set(xlabel="People in the study", ylabel="Reach to either side", xlim=0, ylim=0)
    style.legend(figure)
    return {"planning": figure}
