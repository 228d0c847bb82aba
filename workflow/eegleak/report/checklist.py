"""The kinds of leak, after Kapoor and Narayanan (2023), and what this run can say about each."""

from collections.abc import Callable

from eegleak.core.files import Json
from eegleak.core.findings import FEWEST_TO_COMPARE, Check, Status
from eegleak.core.wording import NO_WINDOW_SPLIT, in_words
from eegleak.report.threats import CONFOUNDS, has_window_split, links, threats

Answer = tuple[Status, str] | None
STATUS_NAMES = {
    "clear": "No, checked",
    "found": "Yes",
    "unsure": "The data cannot tell",
    "unseen": "Cannot be seen from here",
}
# A harder test is clear if the data rule out a fall of this much.
LARGE_FALL = 0.1


class Run:
    """Each method answers for one kind of leak, or returns None where it does not apply."""

    def __init__(self, summary: Json) -> None:
        self.summary, self.design = summary, summary["design"]
        self.threats, self.verdicts = threats(summary), summary.get("verdict", ())
        self.models = summary["settings"]["classifiers"]
        own = summary["settings"]["models"]
        self.imported = [name for name in self.models if own.get(name, {}).get("predictions")]
        self.is_table = not summary["data"]["channels"]

    def _found(self, *codes: str) -> Answer:
        said = dict.fromkeys(
            f"For {t.classifier}, {t.clause}."
            if t.classifier
            else f"{t.clause[0].upper()}{t.clause[1:]}."
            for t in self.threats
            if t.code in codes
        )
        return ("found", " ".join(said)) if said else None

    def _linked(self, *codes: str) -> Answer:
        """What the direct tests say, where there were any."""
        tested = links(self.summary, *codes)
        if unsure := [link.name for link in tested if link.status != "clear"]:
            return "unsure", (
                f"The label is not shown to follow {' or '.join(unsure)}, but the data are too "
                "few or too incomplete to rule that out."
            )
        names = [link.name for link in tested]
        return (
            ("clear", f"A strong link of the label with {' or '.join(names)} is ruled out.")
            if names
            else None
        )

    def test_set(self) -> Answer:
        if self.imported:
            names = in_words(self.imported)
            return "unseen", f"eegleak did not see which windows were used to train {names}."
        if any(t.code in ("prefitted_step", "table_of_predictions") for t in self.threats):
            return "unseen", "eegleak did not see which windows the earlier fit was trained on."
        return "clear", "No model was tested on windows that it was trained on."

    def fitted_before(self) -> Answer:
        if found := self._found("prefitted_step", "table_of_predictions"):
            return found
        if self.is_table:
            return "unseen", (
                "The features came ready-made. eegleak cannot tell whether they were scaled, "
                "selected, harmonised or learned on everyone's data before it saw them."
            )
        if self._found("own_features") or self.summary["settings"]["dataset"].get("reader"):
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
        return self._found("duplicate_recording", "duplicate_rows") or (
            "clear",
            "No recording is an exact copy of another.",
        )

    def same_people(self) -> Answer:
        if not has_window_split(self.summary):
            return "clear", NO_WINDOW_SPLIT
        free = "The score on new people has no id on both sides of a split."
        if names := [entry["classifier"] for entry in self.verdicts if entry["inflated"]]:
            return "found", f"A window split inflates the score of {in_words(names)}. {free}"
        gaps = [entry["gap"] and entry["gap"]["ci"] for entry in self.verdicts]
        if gaps and all(ci and ci[1] < LARGE_FALL / 2 for ci in gaps):
            return "clear", f"A window split adds less than {LARGE_FALL / 2:g} here. {free}"
        return "unsure", f"That a window split inflates the score is not ruled out. {free}"

    def relatives(self) -> Answer:
        if found := self._found("similar_ids", "lookalike_subjects", "repeated_people"):
            return found
        if self.design.get("families"):
            return "clear", "The families that you named were kept together."
        if "links" in self.summary and self.summary["data"]["subjects"] >= FEWEST_TO_COMPARE:
            return "unsure", (
                "No two ids stand out as alike, but relatives and second visits often do not. "
                "Name any that you know of in dataset.family."
            )
        return "unseen", "No families are named (dataset.family), so every id counts as a stranger."

    def stimuli(self) -> Answer:
        return (
            self._found("label_follows_stimulus", "fails_on_new_stimuli")
            or self._linked("label_follows_stimulus")
            or (
                "unseen",
                "No stimuli are named (dataset.stimulus). If none were shown, all is well.",
            )
        )

    def telling_feature(self) -> Answer:
        if found := self._found("suspect_feature", "table_of_predictions"):
            return found
        if self.is_table:
            return "clear", "No column looks like an id, a row count, a prediction or the label."
        return "clear", "All features were computed from the signal."

    def confounds(self) -> Answer:
        codes = (*CONFOUNDS, "label_follows_sampling_rate")
        if found := self._found(*codes):
            return found
        tested = self._linked(*codes)
        if links(self.summary, "label_follows_covariate"):
            return tested
        if self.design["covariates"] and not tested:
            return "unseen", "The covariates were not tested."
        people = self.summary["data"]["subjects"]
        if set(self.summary["data"]["subjects_by_class"].values()) == {people}:
            return tested or (
                "clear",
                "Everyone has every class, so a person's age or sex cannot give it away. "
                "Equipment that changed between classes counts only if dataset.covariates has it.",
            )
        unnamed = "Age, sex and the like are not known. List them in dataset.covariates."
        return ("unsure", f"{tested[1]} {unnamed}") if tested else ("unseen", unnamed)

    def missing(self) -> Answer:
        answer = self._found("label_follows_missing") or self._linked("label_follows_missing")
        if answer or "links" not in self.summary:
            return answer
        return "clear", (
            "The people who were scored have no empty cell, rejected window or interpolated "
            "channel. What was removed before eegleak saw the data is not covered."
        )

    def order(self) -> Answer:
        if found := self._found("label_follows_order", "label_follows_length"):
            return found
        if links(self.summary, "label_follows_order"):
            return self._linked("label_follows_order", "label_follows_length")
        return "unseen", "The data do not say in which order the labels were recorded."

    def new_sites(self) -> Answer:
        if found := self._found("fails_on_new_sites"):
            return found
        scores = [entry["new_sites"] for entry in self.verdicts if entry.get("new_sites")]
        if not scores:
            for skipped in self.summary["skipped"]:
                if skipped["analysis"] == "site_held_out":
                    return "unsure", f"No site could be held out, since {skipped['reason']}."
            return "unseen", "That takes the verdict, and data that name several sites."
        if all(score["fall"] and score["fall"]["ci"][1] < LARGE_FALL for score in scores):
            return "clear", f"On new sites, a fall of {LARGE_FALL:g} or more is ruled out."
        return "unsure", (
            f"With {scores[0]['sites']} sites, a lower score on a new one is neither shown nor "
            "ruled out."
        )

    def sampling(self) -> Answer:
        return self._found("dropped_windows", "dropped_subjects") or (
            "unseen",
            "Only you know whether these people are like those that the claim is about.",
        )

    def script(self) -> Answer:
        if not (script := self.summary.get("script")):
            return None
        if script["leaks"]:
            return "found", "Your script scores above chance on labels that mean nothing."
        if any(found.get("is_leak", True) for found in script.get("findings") or ()):
            return "found", "A leak was seen while your script ran."
        ci = script["placebo"] and script["placebo"]["ci"]
        if ci and ci[1] < script["chance"] + LARGE_FALL / 2:
            return "clear", (
                f"On labels that mean nothing, your script scores less than {LARGE_FALL / 2:g} "
                "above chance."
            )
        return "unsure", "A leak in your script is neither shown nor ruled out by these placebos."


# Each is a question to which "Yes" is the bad answer. Those about a model need one that was scored.
KINDS: list[tuple[Callable[[Run], Answer], str, bool]] = [
    (Run.script, "Does your own script leak?", False),
    (Run.test_set, "Was a model tested on its training data?", True),
    (Run.same_people, "Does a window split inflate the score?", True),
    (Run.relatives, "Are there unnamed relatives, or people under two ids?", False),
    (Run.stimuli, "Can the stimulus give the label away?", False),
    (Run.copies, "Are there copies among the data?", False),
    (Run.fitted_before, "Was anything fitted before the split?", True),
    (Run.chosen_by_score, "Were choices made by the test score?", False),
    (Run.telling_feature, "Does a feature give the label away?", False),
    (Run.confounds, "Does the label follow age, sex, site or the like?", False),
    (Run.missing, "Does the label follow missing or dropped data?", False),
    (Run.order, "Does the label follow time?", False),
    (Run.new_sites, "Is the score lower on new sites?", True),
    (Run.sampling, "Are the test data unlike the data to come?", False),
]


def checklist(summary: Json) -> list[Check]:
    run = Run(summary)
    return [
        Check(code=ask.__name__, question=question, status=answer[0], why=answer[1])
        for ask, question, needs_model in KINDS
        if (run.models or not needs_model) and (answer := ask(run))
    ]
