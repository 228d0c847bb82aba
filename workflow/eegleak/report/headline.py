"""The result in a few lines, for the terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from pydantic import validate_call

from eegleak.analyses.summary import Summary
from eegleak.claims import Claim
from eegleak.core.results import Estimate
from eegleak.core.wording import counted, in_words, interval, number
from eegleak.report.quoted import left_out, quote, quoted, scored_claims
from eegleak.report.sentences import on_subgroups
from eegleak.report.threats import Threat, routine, threats

WIDTH = 100
ONE_PERSON = (
    "Only one person was found. If there are more, check the column of subjects and "
    "dataset.subject_pattern. If not, set claim to same_session or next_session."
)
MOST_THREATS = 3
MOST_SUBGROUPS = 3
CLAIMS_IN_A_TABLE = 3


@validate_call
def headline(summary: Summary) -> str:
    """Paragraphs from the most to the least needed, since a long one is cut at its end."""
    data, scale, scored = summary.data, summary.scale, scored_claims(summary)
    paragraphs = [
        f"{summary.settings.name}{' (SIMULATED data)' if data.simulated else ''}: "
        f"{counted(data.subjects, 'person', 'people')}, {data.windows:,} windows."
    ]
    if scored:
        paragraphs[0] += f" {scale.title}, chance {number(scale.chance)}:"
    if summary.is_one_person and not summary.settings.claim:
        paragraphs.insert(0, textwrap.fill(ONE_PERSON, WIDTH))
    paragraphs += _leading(summary)
    others = [claim for claim in scored if claim is not summary.claim]
    for first in range(0, len(others), CLAIMS_IN_A_TABLE):
        paragraphs.append(_beside(summary, others[first : first + CLAIMS_IN_A_TABLE]))
    paragraphs += [textwrap.fill(sentence, WIDTH) for sentence in left_out(summary)]
    if summary.script:
        paragraphs.append(textwrap.fill(summary.script.text, WIDTH))
    if found := threats(summary):
        paragraphs.append(_warnings(found))
    if unequal := on_subgroups(summary):
        more = ["The report has more."] * (len(unequal) > MOST_SUBGROUPS)
        said = ["It does not work equally for everyone.", *unequal[:MOST_SUBGROUPS], *more]
        paragraphs.append(textwrap.fill(" ".join(said), WIDTH))
    if scored:
        paragraphs += [textwrap.fill(entry.text, WIDTH) for entry in summary.verdict]
    if codes := dict.fromkeys(finding.code for finding in routine(summary)):
        paragraphs.append(textwrap.fill(f"Routine notes in the report: {', '.join(codes)}", WIDTH))
    return "\n\n".join(paragraphs)


def _leading(summary: Summary) -> Iterator[str]:
    """The table of the models that have a score, and why the others have none."""
    every, title = quoted(summary), summary.claim.title
    if rows := [row for row in every if row.score]:
        note = " (95% CI)" if any(row.score and row.score.ci for row in rows) else ""
        titles = "model", f"{title}{note}", "window split", f"gap{note}"
        cells = ((r.classifier, _cell(r.score), number(r.window_split), _cell(r.gap)) for r in rows)
        yield _aligned([titles, *cells])
    for why in dict.fromkeys(row.why_not for row in every if row.why_not):
        names = [row.classifier for row in every if row.why_not == why]
        whose = f" for {in_words(names)}" if len(names) < len(every) else ""
        yield textwrap.fill(f"There is no score on {title}{whose}, since {why}.", WIDTH)


def _beside(summary: Summary, claims: list[Claim]) -> str:
    lines = [["model", *(claim.title for claim in claims)]]
    for name in summary.models:
        if any(scores := [quote(summary, name, claim).score for claim in claims]):
            lines.append([name, *map(_cell, scores)])
    return _aligned(lines)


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
    shown = {threat.code for threat in found[:MOST_THREATS]}
    if others := dict.fromkeys(
        threat.code + " (another case)" * (threat.code in shown) for threat in found[MOST_THREATS:]
    ):
        lines.append(f"- More in the report: {', '.join(others)}")
    return "\n".join(lines)
