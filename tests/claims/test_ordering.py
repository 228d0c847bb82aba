import datetime

import numpy as np
import pytest

from eegleak.core.errors import NotApplicable
from eegleak.core.ordering import places_in_time


@pytest.mark.parametrize(
    "names",
    [
        ["1", "2", "10"],
        ["-7", "0", "0.5", "12"],
        ["ses-2", "ses-9", "ses-10"],
        ["Night 2", "night 11"],
        ["day1_run2", "day1_run10", "day2_run1"],
        ["2023-12-31", "2024-01-02", "2024-01-10"],
        ["2024-01-02T09:00", "2024-01-02T10:30", "2024-01-03T08:00"],
        ["31/12/2023", "02/01/2024", "01/02/2024"],
        ["12/31/2023", "1/2/2024", "2/1/2024"],
        ["ses-20231231", "ses-20240102"],
        ["31122023", "02012024", "01022024"],
        ["30 Dec 2023", "2 February 2024", "1 Apr 2024"],
        ["pre", "post"],
        ["Baseline", "followUp"],
        ["only"],
    ],
)
def test_names_are_put_in_the_order_of_time(names):
    assert places_in_time(names[::-1]) == {name: place for place, name in enumerate(names)}


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["01/02/2024", "02/01/2024"], "several orders"),
        (["01-02-23", "02-01-22"], "several orders"),
        (["A", "B"], "do not say which came first"),
        (["placebo 1", "drug 2"], "do not say which came first"),
        (["pre", "post", "followup"], "do not say which came first"),
    ],
)
def test_names_that_give_no_one_order_are_refused(names, cause):
    with pytest.raises(NotApplicable, match=cause):
        places_in_time(names)


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%Y%m%d", "%d%m%y", "ses-%d%b%Y"]
)
def test_dates_are_ordered_rightly_or_refused(form):
    rng, ordered = np.random.default_rng(0), 0
    for _ in range(60):
        days = np.sort(rng.choice(900, rng.integers(2, 7), replace=False)).tolist()
        names = [f"{datetime.date(2019, 6, 1) + datetime.timedelta(day):{form}}" for day in days]
        try:
            places = places_in_time(names)
        except NotApplicable:
            continue
        assert sorted(names, key=places.get) == names
        ordered += 1
    assert ordered >= 5
