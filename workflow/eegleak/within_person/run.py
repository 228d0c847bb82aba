"""The job that tests one model within each person, on the claims that the data allows."""

from collections.abc import Callable, Sequence

import pandas as pd

from eegleak.claims import CLAIMS, NEXT_SESSION, Claim
from eegleak.cohort.loading import Cohort
from eegleak.core.claim_scores import Claimed
from eegleak.core.design import Design, distinct_in
from eegleak.core.errors import InputError, NotApplicable, listing
from eegleak.core.findings import finding
from eegleak.core.results import Skipped
from eegleak.fitting.learner import Learner
from eegleak.fitting.refits import Shortcut
from eegleak.models.building import Classifier
from eegleak.statistics.usual_metrics import positive_class
from eegleak.within_person.folds import Sittings
from eegleak.within_person.scores import score


def run(
    cohort: Cohort,
    classifier: Classifier,
    claims: list[str],
    chosen: str | None = None,
    positive: str | None = None,
) -> Claimed:
    """`claims` are those to test among several people. One person alone is tested on both."""
    result = within_people(
        cohort.design,
        cohort.windows,
        lambda: Learner.of(classifier, cohort),
        claims,
        chosen,
        positive,
    )
    result.classifier = classifier.name
    return result


def within_people(
    design: Design,
    windows: pd.DataFrame,
    make_learner: Callable[[], Learner],
    claims: Sequence[str],
    chosen: str | None = None,
    positive: str | None = None,
    quick: Shortcut | None = None,
) -> Claimed:
    """The learner is made only if it is needed, since that reads all features."""
    result, is_alone = Claimed(findings=[], skipped=[]), len(design.subjects) == 1
    for claim in CLAIMS.values():
        if not claim.is_within_person or not (is_alone or claim.name in claims):
            continue
        if reason := _why_it_does_not_arise(claim, design):
            if claim.name == chosen:
                result.skipped.append(Skipped(analysis=claim.name, reason=reason))
            continue
        sittings = Sittings(design, windows)
        try:
            parts = sittings.parts(claim)
            learner, label = make_learner(), positive_class(design.classes, positive)
            setattr(result, claim.key, score(claim, sittings, parts, learner, label, quick))
        except (NotApplicable, InputError) as why:
            if isinstance(why, InputError) and (is_alone or claim.name == chosen):
                raise  # else a model that needs more than one person's windows would stop the run
            result.skipped.append(Skipped(analysis=claim.name, reason=str(why)))
            continue
        for reason, names in sittings.left_out.items():
            message = f"The score on {claim.title} leaves out {listing(names)}, since {reason}."
            result.findings.append(finding("unused_windows", message))
        if not learner.converged:
            message = (
                f"'{learner.name}' did not converge in some fits for {claim.title}, so its score "
                "may be too low. Scale its input, or allow it more iterations."
            )
            result.findings.append(finding("not_converged", message, classifier=learner.name))
    return result


def _why_it_does_not_arise(claim: Claim, design: Design) -> str | None:
    if design.level == "subject":
        return "each person has one label, so there is nothing to tell apart within a person"
    if claim is not NEXT_SESSION:
        return None
    if design.session is None:
        return "the data does not name a session for every recording"
    if distinct_in(design.subject, design.session).max() < 2:
        return "nobody has more than one session"
    return None
