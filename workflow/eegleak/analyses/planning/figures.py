"""The reach of the interval against the size of the cohort."""

from matplotlib.figure import Figure

from eegleak.analyses.summary import Summary
from eegleak.drawing import style


def draw(summary: Summary) -> dict[str, Figure]:
    figure, (axes,) = style.panels(height=2.3)
    for name in dict.fromkeys(row.classifier for row in summary.planning):
        reach = {row.people: row.half_width for row in summary.planning if row.classifier == name}
        look = style.look_of(name, summary.models)
        axes.plot(list(reach), list(reach.values()), label=name, **look)
        axes.set_xticks(list(reach))
    axes.set(xlabel="People in the study", ylabel="Reach to either side", xlim=0, ylim=0)
    return {"planning": style.legend(figure)}
