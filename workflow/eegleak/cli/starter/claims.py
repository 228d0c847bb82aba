"""The claim that the data allows."""

from contextlib import suppress

import pandas as pd

from eegleak.cli.starter.draft import Draft
from eegleak.core.errors import NotApplicable
from eegleak.core.ordering import places_in_time


def propose_claim(
    draft: Draft, people: pd.Series, sessions: pd.Series, labels: pd.Series, sites: pd.Series
) -> None:
    """Each has a value for every row or file, which is missing where it is not known."""
    if people.hasnans:
        return
    if people.nunique() == 1:
        claim = for_one_person(sessions, labels)
        why = "as only one person was found. If there are more, say whose each row or file is"
        draft.claim = f"claim: {claim}   # GUESS: {why}"
        draft.guesses.insert(0, f"claim: {claim}, {why}.")
    elif (count := sites.nunique()) > 1:
        draft.claim = "# claim: new_sites   # leads with the score on a site that was not seen"
        draft.to_do.append(
            f"There are {count} sites. To lead with the score on a new one, set claim: new_sites."
        )


def for_one_person(sessions: pd.Series, labels: pd.Series) -> str:
    return "next_session" if _can_follow(sessions, labels) else "same_session"


def _can_follow(sessions: pd.Series, labels: pd.Series) -> bool:
    """Whether the sessions have an order, and two of them more than one label."""
    if sessions.hasnans or (
        labels.notna().any() and (labels.groupby(sessions).nunique() > 1).sum() < 2
    ):
        return False
    with suppress(NotApplicable):
        return len(places_in_time(sessions.unique())) > 1
    return False
