"""Every fold of every protocol and analysis keeps its promise, on cohorts of random shape."""

from dataclasses import replace

import numpy as np
import pytest

import made
from eegleak.analyses.balanced.subset import balanced_rows
from eegleak.analyses.calibration.compute import calibration_folds
from eegleak.analyses.subject_curve.compute import curve_folds
from eegleak.core.errors import NotApplicable
from eegleak.relabelling.null_scores import label_free_folds
from eegleak.relabelling.permutations import Permutations
from eegleak.splits.protocols import make_folds
from eegleak.splits.rungs import Rungs
from made import any_design, design_of


@pytest.fixture(params=range(18))
def design(request):
    return any_design(request.param)


def rng():
    return np.random.default_rng(1)


def assert_apart(folds, units):
    for train, test in folds.rows():
        assert len(train) and len(test) and not set(units[train]) & set(units[test])


def assert_no_shared_sample(design, folds):
    for train, test in folds.rows():
        same = design.recording[train, None] == design.recording[test]
        distance = np.abs(design.start[train, None] - design.start[test]) - 4
        assert (distance[same] >= design.gap).all()


def fewest_outside_a_site(design):
    return min(
        len(set(design.group[design.y == label]) - set(design.group[design.site == site]))
        for site in set(design.site)
        for label in set(design.y)
    )


def test_held_out_people_are_not_in_training(design):
    for protocol in ("subject_held_out", "leave_one_subject_out", "site_held_out"):
        if protocol == "site_held_out" and fewest_outside_a_site(design) < 2:
            with pytest.raises(NotApplicable, match="too few people of each class"):
                make_folds(design, protocol, {}, 0)
            continue
        folds = make_folds(design, protocol, {}, 0)
        assert_apart(folds, design.site if protocol == "site_held_out" else design.group)
        assert_apart(folds, design.group)
        assert (folds.test.sum(axis=0) == 1).all()
    assert_apart(label_free_folds(design, "subject_held_out", {}, 0), design.group)


def test_held_out_folds_have_every_class_on_both_sides(design):
    for train, test in make_folds(design, "subject_held_out", {}, 0).rows():
        assert len(set(design.y[train])) == len(set(design.y[test])) == len(design.classes)


def test_random_windows_are_stratified(design):
    for train, test in make_folds(design, "random_window", {}, 0).rows():
        assert sorted([*train, *test]) == list(range(len(design)))
        np.testing.assert_allclose(np.bincount(design.y[test]), np.bincount(design.y) / 5, atol=0.5)


def test_the_window_split_of_the_verdict_trains_on_as_much_as_the_folds_of_people(design):
    rungs = Rungs(design, 6).draw(rng())
    people, windows = rungs["held_out"], rungs["windows"]
    assert (people.class_counts(design.y) == windows.class_counts(design.y)).all()
    assert (windows.test.sum(axis=0) == 1).all() and (windows.test != windows.train).all()
    assert all(len(set(design.group[test])) > design.group.max() / 2 for test in windows.test)


def test_the_ladder(design):
    rungs = Rungs(design, 6).draw(rng())
    del rungs["held_out"], rungs["windows"]
    sizes = np.vstack([rung.class_counts(design.y) for rung in rungs.values()])
    assert (sizes == sizes[0]).all() and sizes.all()
    tested = rungs["unseen"].test.sum(axis=0)
    assert tested.max() == 1 and tested.mean() > 0.5
    for rung in rungs.values():
        assert (rung.test.sum(axis=0) == tested).all() and not (rung.train & rung.test).any()
    assert_apart(rungs["unseen"], design.group)
    if "blocked" in rungs or design.level != "window":
        assert_no_shared_sample(design, rungs["blocked"])
    if "blocked" in rungs and design.level == "window":
        assert_apart(rungs["blocked"], design.label_unit)
    if design.session.any():
        assert_apart(rungs["other_session"], design.subject * 2 + design.session)
        assert_apart(make_folds(design, "session_held_out", {}, 0), design.session)


def test_the_subject_curve(design):
    for size, folds in curve_folds(design, 6, rng()).items():
        assert_apart(folds, design.group)
        assert {len(set(design.group[train])) for train in folds.train} == {size}


@pytest.mark.parametrize("seed", [1, 2, 4, 5, 7, 8])
def test_calibration_tests_the_same_later_windows_at_every_size(seed):
    design = any_design(seed)
    steps = calibration_folds(design, make_folds(design, "subject_held_out", {}, 0))
    assert_apart(steps[0], design.group)
    for size, folds in steps.items():
        assert (folds.test == steps[0].test).all()
        assert_no_shared_sample(design, folds)
        train, test = folds.rows()[0]
        own = train[design.subject[train] == design.subject[test[-1]]]
        assert np.bincount(design.y[own], minlength=1).max() == size


def test_the_balanced_subset(design):
    counts = design.subset(balanced_rows(design, 0)).counts
    assert len(set(counts[counts > 0])) == len(set(counts.sum(axis=0))) == 1


def test_permutations_move_whole_units_or_keep_every_share(design):
    design = replace(design, site=design.group // 5)
    permutations = Permutations(design, 0)
    labels = permutations.arrangements(0, 6)
    assert (labels[0] == design.y).all() and (labels[1:] != design.y).any()
    assert (permutations.arrangements(3, 6) == labels[3:]).all()
    strata = {"subject": design.site, "recording": design.subject, "window": design.recording}
    units = np.arange(len(design)) if design.level == "window" else design.label_unit
    columns = strata[design.level], units

    def labels_by_stratum(y):
        return sorted((stratum, label) for stratum, _, label in set(zip(*columns, y, strict=True)))

    assert all(labels_by_stratum(y) == labels_by_stratum(design.y) for y in labels)


def test_every_shift_in_time_is_tried_once():
    table = made.table("subject", people=3).assign(label=list("aabbaabbaabb" * 2 + "abbbaaaabbaa"))
    permutations = Permutations(design_of(table)[0], 0)
    assert len(np.unique(permutations.arrangements(0, 999), axis=0)) == permutations.count == 48


def test_few_permutations_are_enumerated():
    permutations = Permutations(design_of(made.table(people=3))[0], 0)
    assert len(np.unique(permutations.arrangements(0, 201), axis=0)) == permutations.count == 8
    assert permutations.smallest_p(7) == 2 / 8


def test_fewer_subjects_than_folds():
    assert len(make_folds(design_of(made.table("subject", 6))[0], "subject_held_out", {}, 0)) == 3
