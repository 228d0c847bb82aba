"""The protocols' promises, on cohorts of any shape: lopsided, tiny, or lacking classes."""

import numpy as np
import pandas as pd
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from eegleak.core.errors import NotApplicable
from eegleak.splits.protocols import make_folds
from made import design_of

seeded = settings(
    max_examples=30,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
seeds, counts = st.integers(0, 2**32 - 1), st.integers(2, 8)
# A person's recordings, each with its class, session, site and number of windows.
recordings = st.lists(
    st.tuples(*(st.sampled_from(names) for names in ("abc", "12", "xyz")), st.integers(1, 6)),
    min_size=1,
    max_size=4,
)


@st.composite
def cohorts(draw):
    rows = [
        {"subject": f"s{person}", "recording": f"r{index}", "onset": 4.0 * window}
        | {"label": label, "session": session, "site": site}
        for person, own in enumerate(draw(st.lists(recordings, min_size=4, max_size=10)))
        for index, (label, session, site, windows) in enumerate(own)
        for window in range(windows)
    ]
    table = pd.DataFrame(rows)
    people_of_class = table.groupby("label")["subject"].nunique()
    assume(len(people_of_class) > 1 and people_of_class.min() > 1)
    return table


@seeded
@given(cohorts(), counts, seeds)
def test_everyone_is_tested_once_by_a_model_that_never_saw_them(table, count, seed):
    design = design_of(table)[0]
    for protocol in ("subject_held_out", "leave_one_subject_out"):
        folds = make_folds(design, protocol, {"folds": count}, seed)
        assert (folds.test.sum(axis=0) == 1).all() and (folds.train == ~folds.test).all()
        for train, test in folds.rows():
            assert not set(design.subject[train]) & set(design.subject[test])
            assert set(design.y[train]) == set(design.y)


@seeded
@given(cohorts(), counts, seeds)
def test_held_out_sites_and_sessions_are_not_in_training(table, count, seed):
    design = design_of(table)[0]
    for protocol in ("site_held_out", "session_held_out"):
        try:
            folds = make_folds(design, protocol, {"folds": count}, seed)
        except NotApplicable as refusal:
            shared = table["site"].nunique(), table.groupby("subject")["session"].nunique().max()
            assert shared[protocol == "session_held_out"] == 1 or "too few" in str(refusal)
            continue
        for train, test in folds.rows():
            known, tested = set(design.subject[train]), set(design.subject[test])
            if protocol == "site_held_out":
                assert not known & tested and not set(design.site[train]) & set(design.site[test])
            else:
                visit = 2 * design.subject + design.session
                assert tested <= known and not set(visit[train]) & set(visit[test])


@seeded
@given(cohorts(), st.floats(0.05, 0.5), seeds)
def test_a_window_split_has_every_class_on_both_sides_in_proportion(table, share, seed):
    design = design_of(table)[0]
    sizes = np.bincount(design.y)
    for train, test in make_folds(design, "random_window", {"test_size": share}, seed).rows():
        tested = np.bincount(design.y[test], minlength=len(sizes))
        assert sorted([*train, *test]) == list(range(len(design)))
        assert ((tested > 0) & (tested < sizes) & (abs(tested - share * sizes) <= 1)).all()


@seeded
@given(cohorts(), seeds)
def test_the_order_of_a_tables_rows_changes_no_fold(table, seed):
    designs = [design_of(rows)[0] for rows in (table, table.sample(frac=1, random_state=seed))]
    for protocol in ("random_window", "subject_held_out"):
        first, second = (make_folds(design, protocol, {}, seed) for design in designs)
        np.testing.assert_array_equal(first.test, second.test)
