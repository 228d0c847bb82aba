"""Each model's predictions on new people, for the analyses that build on the verdict."""

from collections.abc import Iterable
from pathlib import Path

from eegleak.claims import NEW_PEOPLE
from eegleak.cohort.loading import Cohort
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.saved_predictions import read_predictions


class HeldOutPredictions:
    """`drawn` are the files of the verdict's draws, and `saved` those of the protocols."""

    def __init__(self, cohort: Cohort, drawn: list[Path], saved: list[Path]) -> None:
        self.cohort, self.drawn_files, self.saved_files = cohort, drawn, saved

    def drawn(self, name: str) -> list[Predictions]:
        """One for each draw, in order. A model that is not refitted has none."""
        return self._filled(path for path in self.drawn_files if path.parent.name == name)

    def saved(self, name: str, protocol: str = NEW_PEOPLE.protocol) -> list[Predictions]:
        """One, or none where the protocol did not run."""
        return self._filled(
            p for p in self.saved_files if (p.parent.name, p.stem) == (protocol, name)
        )

    def of(self, name: str) -> list[Predictions]:
        """Those that the verdict rests on."""
        return self.drawn(name) or self.saved(name)

    def _filled(self, paths: Iterable[Path]) -> list[Predictions]:
        made = (read_predictions(path, self.cohort) for path in paths)
        return [predictions for predictions in made if len(predictions.row)]
