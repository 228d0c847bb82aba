"""The result in a few lines, for the terminal."""

import textwrap
from collections.abc import Sequence

from pydantic import validate_call

from eegleak.analyses.summary import Summary
from eegleak.core.results import Estimate
from eegleak.core.wording import interval, number
from eegleak.report.quoted import harder_claims, left_out, quoted
from eegleak.report.threats import Threat, routine, threats

WIDTH = 100
MOST_THREATS = 3


@validate_call
def headline(summary: Summary) -> str:
    """Paragraphs from the most to the least needed, since a long one is cut at its end."""
    data, scale, rows = summary.data, summary.scale, quoted(summary)
    paragraphs = [
        f"{summary.settings.name}{' (SIMULATED data)' if data.simulated else ''}: "
        f"{data.subjects} people, {data.windows:,} windows."
    ]
    if rows:
        paragraphs[0] += f" {scale.title}, chance {number(scale.chance)}:"
        note = " (95% CI)" if any(row.new and row.new.ci for row in rows) else ""
        titles = "model", f"{summary.claim.title}{note}", "window split", f"gap{note}"
        cells = ((r.classifier, _cell(r.new), number(r.window_split), _cell(r.gap)) for r in rows)
        paragraphs.append(_aligned([titles, *cells]))
    if harder := harder_claims(rows):
        scores = ((r.classifier, *(_cell(r.harder.get(claim)) for claim in harder)) for r in rows)
        paragraphs.append(_aligned([("model", *(claim.title for claim in harder)), *scores]))
    paragraphs += [textwrap.fill(sentence, WIDTH) for sentence in left_out(summary)]
    if summary.script:
        paragraphs.append(textwrap.fill(summary.script.text, WIDTH))
    if found := threats(summary):
        paragraphs.append(_warnings(found))
    paragraphs += [textwrap.fill(entry.text, WIDTH) for entry in summary.verdict]
    if codes := dict.fromkeys(finding.code for finding in routine(summary)):
        paragraphs.append(textwrap.fill(f"Routine notes in the report: {', '.join(codes)}", WIDTH))
    return "\n\n".join(paragraphs)


def _aligned(lines: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("   ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _cell(estimate: Estimate | None) -> str:
    if estimate is None:
        return number(None)
    return number(estimate.value) + (f" ({interval(estimate.ci)})" if estimate.ci else "")


def _warnings(found: list[Threat]) -> str:
    lines = ["Before you quote this:"]
    # Each kind comes once before any comes twice.
    found = sorted(found, key=lambda one: [t for t in found if t.code == one.code].index(one))
    for threat in found[:MOST_THREATS]:
        text = f"- {threat.code}: {threat.message}"
        lines += textwrap.wrap(text, WIDTH, subsequent_indent="  ", max_lines=2, placeholder=" ...")
    if others := dict.fromkeys(threat.code for threat in found[MOST_THREATS:]):
        lines.append(f"- More in the report: {', '.join(others)}")
    return "\n".join(lines)
