"""Sizes past which eegleak refuses at once, rather than fail or run for days."""

from eegleak.core.errors import InputError

MOST_WINDOWS = 500_000
MOST_FEATURES = 20_000
MOST_VALUES = 200_000_000
LARGEST_TABLE_BYTES = 2 * 10**9
LARGEST_RECORDING_BYTES = 20 * 10**9
MOST_KERNEL_WINDOWS = 50_000
MOST_DEFAULT_FOREST_WINDOWS = 100_000
# Past this size, the forest is not refused but rounds each feature to so many levels.
MOST_UNROUNDED_WINDOWS, FOREST_LEVELS = 20_000, 64


def check_table_size(where: str, windows: int, features: int) -> None:
    if windows > MOST_WINDOWS:
        cause = f"{windows:,} windows, and the limit is {MOST_WINDOWS:,}"
    elif features > MOST_FEATURES:
        cause = f"{features:,} features, and the limit is {MOST_FEATURES:,}"
    elif windows * features > MOST_VALUES:
        cause = f"{windows:,} windows × {features:,} features, and the limit is {MOST_VALUES:,}"
    else:
        return
    raise InputError(
        f"{where}: there are {cause}. Use longer windows or less overlap, fewer channels or "
        "features, or fewer subjects (keep.subjects)."
    )


def check_kernel_size(classifier: str, windows: int) -> None:
    if windows > MOST_KERNEL_WINDOWS:
        raise InputError(
            f"classifiers: '{classifier}' is a kernel SVM, whose time grows with the square of "
            f"the windows or faster. There are {windows:,}, and the limit is "
            f"{MOST_KERNEL_WINDOWS:,}. Name boosting in its place, which is also nonlinear, "
            "define sklearn.svm.LinearSVC under models, or use longer windows."
        )
