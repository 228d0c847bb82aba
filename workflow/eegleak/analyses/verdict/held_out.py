"""Each model's predictions on new people, for the analyses that build on the verdict."""

from pathlib import Path

from eegleak.cohort.loading import Cohort
from eegleak.evaluation.predictions import Predictions
from eegleak.evaluation.saved_predictions import read_predictions


class HeldOut:
    """`drawn` are the files of the verdict's draws, and `saved` those of the protocols."""

    def __init__(self, cohort: Cohort, drawn: list[Path], saved: list[Path]) -> None:
        self.cohort, self.drawn_files = cohort, drawn
        self.saved_files = {p.stem: p for p in saved if p.parent.name == "subject_held_out"}

    def drawn(self, name: str) -> list[Predictions]:
        """One for each draw, in order. A model that is not refitted has none."""
        made = (read_predictions(p, self.cohort) for p in self.drawn_files if p.parent.name == name)
        return [draw for draw in made if len(draw.row)]

    def saved(self, name: str) -> list[Predictions]:
        path = self.saved_files.get(name)
        return [read_predictions(path, self.cohort)] if path else []

    def of(self, name: str) -> list[Predictions]:
        """Those that the verdict rests on."""
        return self.drawn(name) or self.saved(name)
