"""The study's figures, which stand only as a labelled comparison, in templates/published.html."""

from eegleak.analyses.summary import Published, Summary

STUDY_SETTINGS = {
    "filter": {"low": 1, "high": 40},
    "bands": {"theta": [4, 8], "alpha": [8, 13], "beta": [13, 30], "gamma": [30, 40]},
    "features": ["relative_power"],
    "keep": {"subjects": None, "classes": None},
    **dict.fromkeys(["notch", "reference", "resample", "reject_uv", "channels"]),
}
PUBLISHED = Published(
    source="Joshi (Towards Data Science, 2026), from a secondary account of the article",
    balanced_accuracy={
        "logistic": {"random_window": 0.770, "subject_held_out": 0.648},
        "svm": {"random_window": 0.864, "subject_held_out": 0.602},
        "forest": {"random_window": 0.664, "subject_held_out": 0.532},
    },
    roc_auc={
        "logistic": {"random_window": 0.849, "subject_held_out": 0.699},
        "svm": {"random_window": 0.932, "subject_held_out": 0.671},
        "forest": {"random_window": 0.909, "subject_held_out": 0.691},
    },
    balanced_gap={"logistic": 0.120, "svm": 0.194, "forest": 0.167},
    identity={"all": {"accuracy": 0.956}, "balanced": {"accuracy": 0.940, "top3": 0.995}},
    per_subject={
        "classifier": "logistic",
        "mean": 0.649,
        "median": 0.644,
        "sd": 0.143,
        "min": 0.289,
        "max": 0.956,
        "below_chance": 5,
        "ci": [0.602, 0.695],
    },
)


def is_the_study(summary: Summary) -> bool:
    """Whether this run has the study's very files and its settings."""
    settings = summary.settings.model_dump()
    return (
        summary.data.is_published_eegmat
        and all(settings[key] == value for key, value in STUDY_SETTINGS.items())
        and settings["window"] in (None, {"seconds": 4, "overlap": 0})
        and settings["protocols"]["random_window"]
        == {"splits": 10, "test_size": 0.2, "folds": None}
        and settings["protocols"]["subject_held_out"] == {"folds": 6}
    )
