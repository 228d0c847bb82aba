"""The result in a few lines, for the terminal."""

import textwrap
from collections.abc import Sequence

from eegleak.core.files import Json
from eegleak.core.wording import interval, number
from eegleak.drawing.scale import scale_of
from eegleak.report.claims import Claim, claims, harder_tests, left_out
from eegleak.report.threats import Threat, routine, threats

WIDTH = 100
MOST_THREATS = 3


def headline(summary: Json) -> str:
    """Paragraphs from the most to the least needed, since a long one is cut at its end."""
    data, scale, rows = summary["data"], scale_of(summary), claims(summary)
    opening = (
        f"{summary['settings']['name']}{' (SIMULATED data)' if data['simulated'] else ''}: "
        f"{data['subjects']} people, {data['windows']:,} windows."
    )
    paragraphs = [opening]
    if rows:
        paragraphs = [f"{opening} {scale.title}, chance {number(scale.chance)}:", _table(rows)]
    if harder := harder_tests(rows):
        scores = ((r.classifier, *(_cell(getattr(r, key)) for key in harder)) for r in rows)
        paragraphs.append(_aligned([("model", *harder.values()), *scores]))
    paragraphs += [textwrap.fill(sentence, WIDTH) for sentence in left_out(summary)]
    if "script" in summary:
        paragraphs.append(textwrap.fill(summary["script"]["text"], WIDTH))
    if found := threats(summary):
        paragraphs.append(_warnings(found))
    paragraphs += [textwrap.fill(entry["text"], WIDTH) for entry in summary.get("verdict", ())]
    if codes := dict.fromkeys(finding["code"] for finding in routine(summary)):
        paragraphs.append(textwrap.fill(f"Routine notes in the report: {', '.join(codes)}", WIDTH))
    return "\n\n".join(paragraphs)


def _table(rows: list[Claim]) -> str:
    note = " (95% CI)" if any(row.new and row.new["ci"] for row in rows) else ""
    lines = [
        ("model", f"new people{note}", "window split", f"gap{note}"),
        *((r.classifier, _cell(r.new), number(r.window_split), _cell(r.gap)) for r in rows),
    ]
    return _aligned(lines)


def _aligned(lines: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("   ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _cell(estimate: Json | None) -> str:
    if estimate is None:
        return number(None)
    return number(estimate["value"]) + (f" ({interval(estimate['ci'])})" if estimate["ci"] else "")


def _warnings(found: list[Threat]) -> str:
    lines = ["Before you quote this:"]
    # Each kind comes once before any comes twice.
    found = sorted(
        found, key=lambda threat: [t for t in found if t.code == threat.code].index(threat)
    )
    for threat in found[:MOST_THREATS]:
        text = f"- {threat.code}: {threat.message}"
        lines += textwrap.wrap(text, WIDTH, subsequent_indent="  ", max_lines=2, placeholder=" ...")
    if others := dict.fromkeys(threat.code for threat in found[MOST_THREATS:]):
        lines.append(f"- More in the report: {', '.join(others)}")
    return "\n".join(lines)
