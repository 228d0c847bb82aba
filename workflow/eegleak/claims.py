"""What a score can claim: what is new in the test, what its interval counts, and its words."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Claim:
    """One sense of "it works".

    `key` is the field of a verdict that holds the score. `protocol` names its folds, which
    stand in `scores` unless the claim has jobs of its own. `unit` is the column of the `Design`
    that the interval counts, and `one` and `several` are its names. It `is_crossed` if every
    person meets every unit, so that the interval must count both.

    `title` follows "on" and heads a column. `opening` starts a sentence that gives the score.
    `meaning` tells a reader of the report what is trained and tested.
    `threat` is raised where the score is shown to be lower than that on new people.
    """

    name: str
    key: str
    protocol: str
    unit: str
    one: str
    several: str
    title: str
    opening: str
    meaning: str
    is_crossed: bool = False
    is_within_person: bool = False
    threat: str | None = None


NEW_PEOPLE = Claim(
    name="new_people",
    key="new_subjects",
    protocol="subject_held_out",
    unit="group",
    one="person",
    several="people",
    title="new people",
    opening="On people it had not seen",
    meaning="A model is trained on some people, and tested on others.",
)
NEW_SITES = Claim(
    name="new_sites",
    key="new_sites",
    protocol="site_held_out",
    unit="site",
    one="site",
    several="sites",
    title="new sites",
    opening="On new sites",
    meaning="Each site is tested with a model that was trained on the other sites.",
    threat="fails_on_new_sites",
)
NEW_STIMULI = Claim(
    name="new_stimuli",
    key="new_stimuli",
    protocol="stimulus_held_out",
    unit="stimulus",
    one="stimulus",
    several="stimuli",
    title="new stimuli",
    opening="With new stimuli as well",
    meaning="Both the tested people and the tested stimuli are kept out of training.",
    is_crossed=True,
    threat="fails_on_new_stimuli",
)
EXTERNAL = Claim(
    name="external",
    key="external",
    protocol="external",
    unit="group",
    one="person",
    several="people",
    title="the external cohort",
    opening="On the external cohort",
    meaning="A model is trained on the whole of the main data, and tested on the external cohort."
    " Nothing is learned from that cohort.",
    threat="fails_on_external",
)
NEXT_SESSION = Claim(
    name="next_session",
    key="next_session",
    protocol="next_session",
    unit="group",
    one="person",
    several="people",
    title="the next session",
    opening="Trained on a person's earlier sessions and tested on their next",
    meaning="A model is trained on one person's earlier sessions, and tested on their next. This "
    "says nothing of another person.",
    is_within_person=True,
)
SAME_SESSION = Claim(
    name="same_session",
    key="same_session",
    protocol="same_session",
    unit="group",
    one="person",
    several="people",
    title="the same session",
    opening="Trained and tested on separate stretches of a person's session",
    meaning="A model is trained on some of one person's trials or stretches, and tested on others"
    " of the same session, kept apart in time. This says nothing of another day or "
    "another person.",
    is_within_person=True,
)

# In these, the people are new and so is something else.
HARDER = (NEW_SITES, NEW_STIMULI)
# From the easiest to the hardest.
CLAIMS = {
    claim.name: claim for claim in (SAME_SESSION, NEXT_SESSION, NEW_PEOPLE, *HARDER, EXTERNAL)
}
