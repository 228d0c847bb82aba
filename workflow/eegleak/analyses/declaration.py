"""What an analysis says about itself. Its folder holds:

- `__init__.py`: its typed results and its `ANALYSIS`. Every start of the workflow reads this, so it
  imports nothing heavy.
- `rules.smk`: its jobs.
- `compute.py`: what they run.
- `section.html`, if it has one: its section of the page.
- `figures.py`, if it has any: `draw(summary)` returns them by name. No job that computes imports
  this, so an edit to it refits nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from eegleak.core.results import Sections

if TYPE_CHECKING:
    from eegleak.config.schema import Settings

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Analysis:
    """`results` has a field for each key that it adds to the summary, one of them its `name`.

    The analyses that it `needs` run with it, and its rules may use theirs. It runs unasked where
    `is_implied` holds. On the page, the "audit" comes before the data and the "study" after.
    """

    name: str
    results: type[Sections]
    needs: tuple[str, ...] = ()
    is_implied: Callable[["Settings"], bool] = lambda settings: False
    part: Literal["audit", "study"] = "audit"

    @property
    def rules(self) -> Path:
        return FOLDER / self.name / "rules.smk"

    @property
    def section(self) -> Path:
        return FOLDER / self.name / "section.html"

    @property
    def figures(self) -> str | None:
        """The module that draws, if there is one."""
        has_any = (FOLDER / self.name / "figures.py").is_file()
        return f"analyses.{self.name}.figures" if has_any else None
