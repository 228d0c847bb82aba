"""Each model's predictions on new people, for the analyses that build on the verdict."""

from collections.abc import Iterable
from pathlib import Path

from eegleak.cohort.loading import Cohort
from eegleak.evaluation.predictions import Predictions
from eegleak.evaluation.saved_predictions import read_predictions


class HeldOut:
    """`drawn` are the files of the verdict's draws, and `saved` those of the protocols."""

    def __init__(self, cohort: Cohort, drawn: list[Path], saved: list[Path]) -> None:
        self.cohort, self.drawn_files = cohort, drawn
        self.saved_files = [path for path in saved if path.parent.name == "subject_held_out"]

    def drawn(self, name: str) -> list[Predictions]:
        """One for each draw, in order. A model that is not refitted has none."""
        return self._filled(path for path in self.drawn_files if path.parent.name == name)

    def saved(self, name: str) -> list[Predictions]:
        return self._filled(path for path in self.saved_files if path.stem == name)

    def of(self, name: str) -> list[Predictions]:
        """Those that the verdict rests on."""
        return self.drawn(name) or self.saved(name)

    def _filled(self, paths: Iterable[Path]) -> list[Predictions]:
        made = (read_predictions(path, self.cohort) for path in paths)
        return [predictions for predictions in made if len(predictions.row)]
