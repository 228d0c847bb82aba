"""Follow each library once the script imports it. None is imported for the script."""

from __future__ import annotations

from eegleak.tracing.boosters import Boosters
from eegleak.tracing.cross_validations import CrossValidations
from eegleak.tracing.estimators import Estimators
from eegleak.tracing.judging import Judgement, judge
from eegleak.tracing.keras_models import KerasModels
from eegleak.tracing.networks import Networks
from eegleak.tracing.patching import Patches
from eegleak.tracing.recorder import Recorder
from eegleak.tracing.rows import union
from eegleak.tracing.scores import Scores
from eegleak.tracing.weights import Weights
from eegleak.tracing.workers import Workers


class Following:
    def __init__(self, recorder: Recorder, wants_predictions: bool = False) -> None:
        """`wants_predictions` spends time on those that the script only sees summed up."""
        self.recorder, self.before_fit = recorder, recorder.before_fit
        self.patches, self.weights = Patches(), Weights()
        self.scores = Scores(recorder, wants_predictions)
        self.labels = self.scores.labels
        estimators = Estimators(recorder, self.scores)
        keras = KerasModels(recorder, self.scores, self.weights)

        def visit(kind: type) -> None:
            estimators.visit(self.patches, kind)
            keras.visit(self.patches, kind)

        self.patches.every_class(visit)
        self.workers = Workers(recorder)
        self.workers.install(self.patches)
        keras.install(self.patches)
        self.scores.install(self.patches)
        estimators.selections.install(self.patches)
        estimators.splits.install(self.patches)
        CrossValidations(estimators).install(self.patches)
        Boosters(estimators).install(self.patches)
        Networks(recorder, self.scores, self.weights).install(self.patches)

    def judge(self, tests_from: int = 0, lost_from: int = 0) -> Judgement:
        recorder = self.recorder
        with recorder.guarded():
            recorder.catch_up()
        judgement = judge(recorder, recorder.tests[tests_from:])
        with recorder.guarded():
            judgement.scores = self.scores.of(judgement.scored)
        judgement.labels = self.labels.largest.labels if self.labels.largest else None
        people = union(recorder.ledger.people.values())
        data = people | union(test.rows | test.fit.rows for test in recorder.tests)
        judgement.lost += recorder.lost[lost_from:] + self.weights.unseen(data or -1)
        judgement.lost += self.workers.unseen() + self.scores.unseen()
        return judgement
