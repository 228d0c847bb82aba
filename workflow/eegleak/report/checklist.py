"""The kinds of leak, after Kapoor and Narayanan (2023), and what this run can say about each."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from eegleak.cohort.order import FEWEST_IN_ORDER
from eegleak.core.files import Json
from eegleak.core.wording import in_words
from eegleak.report.threats import threats

Status = Literal["clear", "found", "unseen"]
Answer = tuple[Status, str] | None
STATUS_NAMES = {
    "clear": "Checked and clear",
    "found": "Found",
    "unseen": "Cannot be seen from here",
}


class Check(NamedTuple):
    kind: str
    status: Status
    why: str


class Run:
    """Each method answers for one kind of leak, or returns None where it does not apply."""

    def __init__(self, summary: Json) -> None:
        self.summary, self.design = summary, summary["design"]
        self.codes = {threat.code for threat in threats(summary)}
        self.models = summary["settings"]["classifiers"]
        own = summary["settings"]["models"]
        self.imported = [name for name in self.models if own.get(name, {}).get("predictions")]
        self.is_table = not summary["data"]["channels"]

    def _found(self, **reasons: str) -> Answer:
        said = dict.fromkeys(why for code, why in reasons.items() if code in self.codes)
        return ("found", " ".join(said)) if said else None

    def test_set(self) -> Answer:
        if self.imported:
            names = in_words(self.imported)
            return "unseen", f"eegleak did not see which windows were used to train {names}."
        return ("clear", "No model was tested on windows that it was trained on.")

    def fitted_before(self) -> Answer:
        if self.is_table:
            return "unseen", (
                "The features came ready-made. eegleak cannot tell whether they were scaled, "
                "selected, harmonised or learned on everyone's data before it saw them."
            )
        if "own_features" in self.codes or self.summary["settings"]["dataset"].get("reader"):
            return "unseen", "Your own code read or described the signal, and may have learned."
        if self.imported:
            return "unseen", f"eegleak did not see how {in_words(self.imported)} got its input."
        return "clear", (
            "Each window was described by itself, and scaling, selection and tuning saw only "
            "training windows. Cleaning that you did beforehand is not covered."
        )

    def chosen_by_score(self) -> Answer:
        return "unseen", (
            "Only you know how many other settings or models were tried before this run, and "
            "whether the best was kept."
        )

    def copies(self) -> Answer:
        return self._found(
            duplicate_recording="Some recordings are copies of each other.",
            duplicate_rows="Some windows are repeated within a recording.",
        ) or ("clear", "No recording was found to be a copy of another.")

    def same_people(self) -> Answer:
        verdicts = self.summary.get("verdict", ())
        if names := [entry["classifier"] for entry in verdicts if entry["inflated"]]:
            return "found", (
                f"This inflates the score of {in_words(names)} under the window split. The score "
                "on new people is free of it."
            )
        return "clear", "The score on new people has nobody on both sides. A window split does."

    def relatives(self) -> Answer:
        twice = "Two ids may be one person."
        if found := self._found(similar_ids=twice, lookalike_subjects=twice, repeated_people=twice):
            return found
        if self.design.get("families"):
            return "clear", "The families that you named were kept together."
        return "unseen", "No families are named (dataset.family), so every id counts as a stranger."

    def stimuli(self) -> Answer:
        if found := self._found(label_follows_stimulus="The label follows the stimulus."):
            return found
        if self.design.get("stimuli"):
            return "clear", "The label was not found to follow the stimulus."
        return "unseen", "No stimuli are named (dataset.stimulus). If none were shown, all is well."

    def telling_feature(self) -> Answer:
        if found := self._found(suspect_feature="A column looks like an id, a count or the label."):
            return found
        if self.is_table:
            return "clear", "No column looks like an id, a row count or the label itself."
        return "clear", "All features were computed from the signal."

    def confounds(self) -> Answer:
        alone = self.summary.get("covariates")
        names = in_words(alone["columns"]) if alone else "the covariates"
        if found := self._found(
            covariates=f"The label can be predicted from {names}.",
            label_follows_site="The label follows the site.",
            label_follows_sampling_rate="The label follows the sampling rate.",
        ):
            return found
        if "adjusted" in self.codes:
            if not self.summary["adjusted"][0]["new_subjects"]:
                return "unseen", "The data were too few to adjust the score for that."
            return "unseen", "After the adjustment, too little is left to rule it out."
        if alone and alone["above_chance"] is False:
            return "clear", f"The label is not shown to follow {names}. Other causes are untested."
        people = self.summary["data"]["subjects"]
        if set(self.summary["data"]["subjects_by_class"].values()) == {people}:
            return (
                "clear",
                "Everyone has every class, so a person's age or sex cannot give it away.",
            )
        if self.design["covariates"]:
            return "unseen", "The covariates could not be tested."
        return (
            "unseen",
            "No covariates are named. List age, sex and the like in dataset.covariates.",
        )

    def order(self) -> Answer:
        if found := self._found(
            label_follows_order="The label follows the order or the date of recording.",
            label_follows_length="The label follows the recording's length.",
        ):
            return found
        if self.design["label_level"] != "window":
            return (
                "unseen",
                "No sign of it was found, but the data may not say when each recording was made.",
            )
        is_enough = self.summary["data"]["subjects"] >= FEWEST_IN_ORDER["window"]
        if self.design["time_order"] and is_enough:
            return "clear", "The time within a recording was not shown to predict the label."
        return "unseen", "That takes several people, and the windows' order (dataset.time)."

    def sampling(self) -> Answer:
        return self._found(
            dropped_windows="Many windows were dropped.",
            dropped_subjects="Many people were lost.",
        ) or (
            "unseen",
            "Only you know whether these people are like those that the claim is about.",
        )

    def script(self) -> Answer:
        if "script" not in self.summary:
            return None
        if self.summary["script"]["leaks"]:
            return "found", "It scores above chance on labels that mean nothing."
        return "clear", "It is not shown to score above chance on labels that mean nothing."


# The kinds that are about a model apply only where one was scored.
KINDS: list[tuple[str, Callable[[Run], Answer], bool]] = [
    ("A leak in your own script", Run.script, False),
    ("No separate test set", Run.test_set, True),
    ("The same people in training and test", Run.same_people, True),
    ("Relatives, or one person under two ids", Run.relatives, False),
    ("The same stimuli in training and test", Run.stimuli, False),
    ("Copies among the data", Run.copies, False),
    ("Scaling or selection before the split", Run.fitted_before, True),
    ("Choices made by the test score", Run.chosen_by_score, False),
    ("A feature that gives the label away", Run.telling_feature, False),
    ("A label that follows age, sex, site or equipment", Run.confounds, False),
    ("A label that follows time", Run.order, False),
    ("Test data unlike the data to come", Run.sampling, False),
]


def checklist(summary: Json) -> list[Check]:
    run = Run(summary)
    return [
        Check(kind, *answer)
        for kind, ask, needs_model in KINDS
        if (run.models or not needs_model) and (answer := ask(run))
    ]
