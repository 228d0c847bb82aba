"""The claim says so when a score may come only from how people differ."""

import numpy as np
import pytest

import eegleak


@pytest.mark.parametrize("label_type", ["class", "number"])
@pytest.mark.parametrize("is_trait", [True, False])
def test_the_claim_tells_a_trait_from_a_change_within_people(label_type, is_trait):
    random = np.random.default_rng(0)
    person = np.repeat(np.arange(24), 30)
    level = np.tile([0.15, 0.85], 12)[person]
    if label_type == "number":
        labels, settings = level + random.normal(0, 0.15, len(person)), {"label_type": "number"}
    else:
        labels, settings = (random.random(len(person)) < level).astype(int), {}
    features = random.normal(size=(len(person), 3))
    features[:, 0] += 20 * (level if is_trait else labels)
    result = eegleak.verdict(features, labels, person, folds=3, repeats=1, **settings)
    assert result["above_chance"]
    assert ("may rest on differences between people" in result["text"]) == is_trait
