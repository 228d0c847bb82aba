"""Every split's score on the balanced subset."""

from matplotlib.figure import Figure

from eegleak.core.files import Json
from eegleak.drawing.scores import split_scores


def draw(summary: Json) -> dict[str, Figure]:
    return {"balanced": split_scores(summary, "balanced")}
