"""The job that prints one model's verdict as soon as it is known, while the other jobs go on.

It goes through the summary's own code, so it says what the report will.
"""

import textwrap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from eegleak.analyses.adjusted import compute as adjusted
from eegleak.analyses.settings import StoredSettings
from eegleak.analyses.summary import FORMAT, Summary
from eegleak.analyses.verdict import Results
from eegleak.cohort.loading import Cohort
from eegleak.core.errors import NotApplicable
from eegleak.core.wording import in_words
from eegleak.files.screen import say
from eegleak.files.writing import read_json
from eegleak.report.headline import WIDTH
from eegleak.report.quoted import quote
from eegleak.report.sentences import in_full, on_the_gap
from eegleak.report.threats import SIMULATED, clauses_of


def run(
    cohort: Cohort,
    settings: StoredSettings,
    verdict: Results,
    drawn: list[Path],
    predictions: list[Path],
    parts: list[Path],
    to_come: list[str],
    said: Path,
) -> None:
    """`verdict` is one model's. `parts` are the other results that can hold a threat to it."""
    described, results = read_json(cohort.description), list(map(read_json, parts))
    described["data"]["simulated"] = settings.dataset.kind == "simulated"
    findings = [found for own in (described, *results) for found in own.get("findings", [])]
    summary = Summary.model_validate(
        {key: described[key] for key in ("data", "design", "links")}
        | {key: own[key] for own in results for key in own.keys() & {"covariates"}}
        | {"format": FORMAT, "settings": settings, "versions": {}, "verdict": verdict.verdict}
        | {"findings": [*findings, *verdict.findings], "skipped": verdict.skipped}
    )
    names = [entry.classifier for entry in verdict.verdict]
    with suppress(NotApplicable):
        summary.adjusted = adjusted.run(cohort, names, drawn, predictions).adjusted
    text = " ".join(sentence for name in names for sentence in _sentences(summary, name, to_come))
    said.write_text(text, encoding="utf-8")
    if text:
        say(textwrap.fill(text, WIDTH, subsequent_indent="  "))


def _sentences(summary: Summary, name: str, to_come: list[str]) -> Iterator[str]:
    """None without a score, since the end of the run says why."""
    if not (row := quote(summary, name, summary.claim)).score:
        return
    if summary.data.simulated:
        yield SIMULATED
    yield from in_full(row, summary.scale)
    yield from on_the_gap(row)
    if clauses := clauses_of(summary, name):
        named = "; ".join(f"{clause} ({code})" for code, clause in clauses.items())
        yield f"Read this with care: {named}."
    if to_come:
        yield f"Still to come, and able to add a threat: {in_words(to_come)}."
