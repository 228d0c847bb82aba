from pathlib import Path
from eegleak.cohort.loading import Cohort


def run(cohort: Cohort, summary: Path, masks: list[Path], page: Path, figures: Path) -> None:
    page.write_text("x")
    figures.mkdir()
