"""The job that runs many cohorts of one case."""

import numpy as np

from eegleak.claims import EXTERNAL, Claim
from eegleak.cohort.loading import Cohort
from eegleak.core.seeds import stream
from eegleak.validation import (
    cases,
    claims,
    external,
    listed,
    numbers,
    power,
    questions,
    random_designs,
    random_studies,
    real_people,
)
from eegleak.validation.trial import CaseResult

FEWEST_COHORTS = 10


def run(name: str, cohorts: int, seed: int, cohort: Cohort | None = None) -> CaseResult:
    """`cohort` is the real data, for a case that needs some."""
    case = cases.CASES[name]

    def streams(count: int) -> list[np.random.Generator]:
        return [stream(seed, "validation", name, index) for index in range(count)]

    own = streams(max(FEWEST_COHORTS, round(cohorts * getattr(case, "share", 1))))
    match case:
        case cases.ListedCase():
            title, trials = "Listed cases", listed.trials(case, own, cohort)
        case cases.RealCase():
            assert cohort
            title, trials = "Real people", real_people.trials(case, own, cohort, seed)
        case cases.QuestionCase():
            title, trials = "Reviewers' questions", [questions.one(case, rng, name) for rng in own]
        case cases.NumberCase():
            title, trials = "Numeric labels", [numbers.one(case, rng) for rng in own]
        case cases.PowerCase():
            title, trials = "Power", power.trials(case.subjects, own)
        case Claim() if case is EXTERNAL:
            designs = list(map(external.trials, streams(max(1, cohorts // 20))))
            return CaseResult(title=f"On {case.title}", designs=designs)
        case Claim():
            designs = [claims.trials(case, rng) for rng in streams(max(1, cohorts // 50))]
            return CaseResult(title=f"On {case.title}", designs=list(filter(None, designs)))
        case cases.RANDOM_STUDIES:
            trials = list(map(random_studies.one, streams(3 * cohorts // 2)))
            return CaseResult(title=case, designs=[[trial] for trial in trials])
        case _:
            designs = list(map(random_designs.trials, streams(cohorts // 5)))
            return CaseResult(title=cases.RANDOM_DESIGNS, designs=designs)
    return CaseResult(title=title, designs=[trials])
