"""The job that scores each source alone, and sets the models' scores beside it."""

import traceback
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.analyses.adjusted.compute import METHODS
from eegleak.analyses.artefacts import SOURCES, AllowedFor, Artefact, Results, Source
from eegleak.analyses.artefacts.measures import MEASURES, Measure
from eegleak.analyses.verdict.held_out import HeldOutPredictions
from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design
from eegleak.core.errors import NotApplicable
from eegleak.core.findings import Finding, finding
from eegleak.core.results import Estimate
from eegleak.core.window_table import KEY
from eegleak.core.wording import in_words, with_interval
from eegleak.fitting.learner import Learner
from eegleak.fitting.refits import held_out_draws
from eegleak.models.simplest import SIMPLEST
from eegleak.relabelling.chance import Decision, decided, tested
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.scores import scores_of_draws
from eegleak.scoring.targets import target_of
from eegleak.statistics.curves import with_curves
from eegleak.statistics.intervals import estimate

# A missing value gets the training median. With many, who lacks one could give the label away.
LEAST_KNOWN = 0.9
LEAST_SHOWING = 0.05  # of the recordings
MOST_RELABELLED_WINDOWS = 50_000
NOT_SHOWING = "next to no recording shows it, as when it was filtered out before they were saved"


def run(
    cohort: Cohort,
    measures: list[Path],
    classifiers: list[str],
    drawn: list[Path],
    predictions: list[Path],
    folds: int,
    seed: int,
) -> Results:
    if len(cohort.design.subjects) == 1:
        raise NotApplicable("it scores new people, and there is only one person")
    if not measures:
        raise NotApplicable("it needs the recordings, and a table of features does not have them")
    try:
        held_out = HeldOutPredictions(cohort, drawn, predictions)
        made = {name: draws for name in classifiers if (draws := held_out.of(name))}
        table = pd.concat(own for own in map(pd.read_parquet, measures) if len(own))
        table = cohort.windows[KEY].merge(table, "left", on=KEY, validate="1:1")
        return artefacts(cohort.design, table, made, folds, seed)
    except Exception as error:  # the scores do not rest on this, so it must not stop the run
        traceback.print_exc()
        raise NotApplicable("it failed, and logs/artefacts.log says why") from error


def artefacts(
    design: Design, table: pd.DataFrame, made: dict[str, list[Predictions]], folds: int, seed: int
) -> Results:
    """`table` has the windows' measures, and `made` each classifier's held-out predictions."""
    rows, usable = {}, {}
    for source in SOURCES:
        try:
            usable[source] = usable_measures(design, table, source)
        except NotApplicable as reason:
            why = str(reason)
            rows[source] = Artefact(source=source, new_subjects=None, above_chance=None, why=why)
    scoring = Scoring(design, folds, seed, draws=max(map(len, made.values()), default=1))
    for source, measures in usable.items():
        rows[source] = _scored(scoring, table, measures, made, len(usable))
    listed = [rows[source] for source in SOURCES]
    threats = (_threat(design, name, listed) for name in made)
    return Results(artefacts=listed, findings=list(filter(None, threats)))


def usable_measures(design: Design, table: pd.DataFrame, source: Source) -> list[Measure]:
    """Those of the source's own channels, or else those from the EEG. The labels have no say."""
    own = [measure for measure in MEASURES if measure.source == source]
    lacks = {measure: _lack(design, table, measure) for measure in own}
    usable = [measure for measure in own if not lacks[measure]]
    if not usable:
        # The first reason for its own channels, and the first for the EEG.
        reasons = {measure.has_channel: lacks[measure] for measure in reversed(own)}
        raise NotApplicable(", and ".join(dict.fromkeys(map(str, reversed(reasons.values())))))
    return [measure for measure in usable if measure.has_channel] or usable


def _lack(design: Design, table: pd.DataFrame, measure: Measure) -> str | None:
    names = [measure.name, measure.prominence, measure.why]
    values, prominence, why = map(table.reindex(columns=names).get, names)
    if np.average(values.notna(), weights=design.weight) < LEAST_KNOWN:
        if why.isna().all():
            return "its channels are flat or have no samples in too many windows"
        lacking = len(np.unique(design.subject[why.notna()]))
        whom = "" if why.notna().all() else f"for {lacking} of the {len(design.subjects)} people, "
        return whom + why.mode()[0]
    if measure.faintest is not None:
        is_showing = prominence.groupby(design.recording).mean() > measure.faintest
        if is_showing.mean() <= LEAST_SHOWING:
            return NOT_SHOWING
    return None


@dataclass
class Scoring:
    """The simplest model on some measures, on the verdict's folds and with its test."""

    design: Design
    folds: int
    seed: int
    draws: int

    def __call__(self, X: np.ndarray, tries: int = 1) -> tuple[Decision, list[Predictions]]:
        design = self.design
        model = SIMPLEST[target_of(design.truth).label_type]
        learner = Learner(model.__name__, model(), X, design.truth, self.seed, weight=design.weight)
        splits = held_out_draws(design, self.folds, self.seed, self.draws)
        made = learner.predict_each(splits, scored=range(self.draws))
        test = tested(design, learner, self.folds, len(design) <= MOST_RELABELLED_WINDOWS)
        score = estimate(design, scores_of_draws(design, made))
        return decided(score, design.chance, test, tries), made


def _scored(
    scoring: Scoring,
    table: pd.DataFrame,
    measures: list[Measure],
    made: dict[str, list[Predictions]],
    tries: int,
) -> Artefact:
    design, sizes = scoring.design, table[[measure.name for measure in measures]]
    decision, alone = scoring(sizes.to_numpy(float), tries)
    row = Artefact(
        source=measures[0].source,
        new_subjects=decision.score,
        above_chance=decision.above_chance,
        p=decision.p,
        measured_from=in_words(measure.text for measure in measures),
        people=len(np.unique(design.subject[sizes.notna().any(axis=1)])),
    )
    if row.above_chance is None:
        row.why = "these people are too few, or their labels too tied to the site, to test it"
    elif row.above_chance and not _stands_out(scoring, table, measures):
        row.why = (
            f"what was measured scored {with_interval(decision.score)}, but it is not shown to "
            "stand out more from the EEG around it, so the brain may be its source"
        )
        row.new_subjects = row.above_chance = row.p = None
    elif row.above_chance:
        row.models = _allowed_for(design, alone, made)
    return row


def _stands_out(scoring: Scoring, table: pd.DataFrame, measures: list[Measure]) -> bool:
    """Whether the prominence follows the label too, and in the same direction as the size."""
    if measures[0].prominence not in table:
        return True
    design = scoring.design
    sizes = table[[measure.name for measure in measures]]
    prominences = table[[measure.prominence for measure in measures]]
    labels = np.eye(len(design.classes))[design.y] if design.values is None else design.values
    labels = (labels - np.average(labels, axis=0, weights=design.weight)).T * design.weight
    with_size, with_prominence = (
        labels @ ((own - own.mean()) / own.std()).fillna(0).to_numpy()
        for own in (sizes, prominences)
    )
    if (with_size * with_prominence).sum() <= 0:
        return False
    return bool(scoring(prominences.to_numpy(float))[0].above_chance)


def _allowed_for(
    design: Design, alone: list[Predictions], made: dict[str, list[Predictions]]
) -> list[AllowedFor]:
    method = METHODS[target_of(design.truth).label_type]
    adjustment = method(design, with_curves(design, _what_it_says(design, alone)))
    theirs, entries = scores_of_draws(design, alone), []
    for name, draws in made.items():
        own = scores_of_draws(design, draws)
        ahead = estimate(design, own).value - estimate(design, theirs).value
        paired = replace(estimate(design, own - theirs[: len(own)]), value=ahead)
        lead = Estimate(value=ahead, ci=paired.plain_interval())
        remaining = adjustment.estimate(draws).as_score() if adjustment.is_enough else None
        is_apart = lead.is_above(0) and remaining and remaining.is_above(design.chance)
        entries.append(
            AllowedFor(classifier=name, lead=lead, remaining=remaining, is_threat=not is_apart)
        )
    return entries


def _what_it_says(design: Design, alone: list[Predictions]) -> np.ndarray:
    """The source's held-out prediction for each window, and its mean over those labelled with it.

    One window is a noisy measure of an artefact that lasts, such as a poor contact, and allowing
    for that alone would leave much of the artefact in.
    """
    each = []
    for draw in alone:
        if design.values is None and draw.scores is not None:
            logs = np.log(np.maximum(draw.scores, 1e-12))
            said = logs[:, 1:] - logs[:, :1]
        else:
            said = draw.predicted[:, None]
        each.append(said[np.argsort(draw.row)])
    windows = pd.DataFrame(np.mean(each, axis=0))
    return np.hstack([windows, windows.groupby(design.label_unit).transform("mean")])


def _threat(design: Design, name: str, rows: list[Artefact]) -> Finding | None:
    sentences = []
    for row in rows:
        for own in (own for own in row.models if own.classifier == name and own.is_threat):
            beats = "" if own.lead.is_above(0) else f", which {name} is not shown to beat"
            rest = "Too few people are alike in that to say how much of the score remains."
            if own.remaining:
                shown = "still" if own.remaining.is_above(design.chance) else "not shown to be"
                rest = (
                    f"With that allowed for, {name} scores {with_interval(own.remaining)}, which "
                    f"is {shown} above chance."
                )
            score = with_interval(row.new_subjects)
            sentences.append(f"The score from {row.source} alone is {score}{beats}. {rest}")
    if not sentences:
        return None
    opening = f"The label follows an artefact, so {name} may score without the brain."
    return finding("label_follows_artefact", " ".join([opening, *sentences]), classifier=name)
