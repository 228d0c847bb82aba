"""All claims as one picture, and the scores of each claim's own units."""

import numpy as np
from matplotlib.figure import Figure

from eegleak.analyses.summary import Summary
from eegleak.claims import CLAIMS, Claim
from eegleak.core.claim_scores import ClaimScore
from eegleak.core.results import Estimate, untested
from eegleak.drawing import marks, style
from eegleak.report.quoted import quoted, scored_claims

MOST_NAMED_UNITS = 20
NARROW_INCHES = 4.4  # it stands beside the text, and must be read on a phone too


def all_claims(summary: Summary) -> Figure | None:
    """From the window split down to the hardest claim. The leading one keeps its row if empty."""
    if not (scored := scored_claims(summary)):
        return None
    claims = [claim for claim in CLAIMS.values() if claim in (*scored, summary.claim)]
    rows: dict[str, list[Estimate | None]] = {}
    split = [untested(row.window_split) for row in quoted(summary)]
    if any(split):
        rows["Window split\n(can leak)"] = split
    rows |= {_label(claim): [row.score for row in quoted(summary, claim)] for claim in claims}

    models, leading = summary.models, list(rows).index(_label(summary.claim))
    figure, (axes,) = style.panels(height=min(4.2, 1.7 + len(rows) * (0.3 + 0.04 * len(models))))
    figure.set_figwidth(NARROW_INCHES)
    axes.axhspan(leading - 0.5, leading + 0.5, color=style.TINT, zorder=0)
    for index, name in enumerate(models):
        look, shift = style.look_of(name, models), 0.7 * ((index + 0.5) / len(models) - 0.5)
        own = {at + shift: score for at, row in enumerate(rows.values()) if (score := row[index])}
        values = [score.value for score in own.values()]
        axes.plot(values, list(own), color=look["color"], linewidth=0.7, alpha=0.4)
        for height, score in own.items():
            marks.point(axes, height, score, style.short(name), look)
    style.mark_chance(axes, summary.scale.chance, vertical=True)
    marks.score_axis(axes, summary.scale, "x")
    if summary.claim not in scored:
        axes.text(0.98, leading, "No score", transform=axes.get_yaxis_transform(), ha="right")
    # Not in bold, since every further font takes long to put in a PDF.
    axes.set_yticks(range(len(rows)), ["► " * (at == leading) + n for at, n in enumerate(rows)])
    has_bars = any(score and score.ci for row in rows.values() for score in row)
    axes.set_xlabel(summary.scale.title + ", with 95% intervals" * has_bars)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    return style.legend(figure)


def by_unit(summary: Summary, claim: Claim) -> Figure | None:
    """People are sorted by their score, and not named. Other units keep their order."""
    scores = {
        row.classifier: row.score
        for row in quoted(summary, claim)
        if isinstance(row.score, ClaimScore) and any(u.value is not None for u in row.score.units)
    }
    if not scores:
        return None
    first, scale = next(iter(scores.values())), summary.scale
    counts = first.counts or claim.several
    values = {u.name: -np.inf if u.value is None else u.value for u in first.units}
    order = sorted(values, key=values.__getitem__) if counts == "people" else list(values)
    figure, (axes,) = style.panels(height=2.7)
    for index, (name, score) in enumerate(scores.items()):
        look, own = style.look_of(name, summary.models), {u.name: u.value for u in score.units}
        places = np.arange(len(order)) + 0.5 * ((index + 0.5) / len(scores) - 0.5)
        points = np.array([own.get(unit) for unit in order], float)
        size = 5 if len(order) < 60 else 2.5
        axes.plot(
            places, points, ls="none", ms=size, clip_on=False, label=style.short(name), **look
        )
        axes.axhline(score.value, color=look["color"], linewidth=0.8)
    style.mark_chance(axes, scale.chance)
    marks.score_axis(axes, scale, "y")
    names = [style.short(unit, 12) for unit in order]
    if counts == "people" or len(order) > MOST_NAMED_UNITS:
        names = []
    slant, side = (35, "right") if sum(map(len, names)) > 50 else (0, "center")
    axes.set_xticks(range(len(names)), names, rotation=slant, ha=side)
    label = "People, by their score" if counts == "people" else counts.capitalize()
    axes.set(xlabel=label, ylabel=scale.title, xlim=(-0.6, len(order) - 0.4))
    return style.legend(figure)


def _label(claim: Claim) -> str:
    return claim.title.removeprefix("the ").capitalize()
