"""Features from a function of the user's."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from eegleak.core.errors import InputError
from eegleak.features.batch import Batch, Columns, Options
from eegleak.files.user_code import load_function


def own_feature(reference: str, prefix: str) -> Callable[[Batch, Options], Columns]:
    """`file.py:function` takes (windows, rate, channel names), and returns a row a window."""
    try:
        function = load_function(reference)
    except InputError as error:
        raise InputError(f"features: {error}") from error.__cause__

    def compute(batch: Batch, _: Options) -> Columns:
        try:
            result = function(batch.windows.copy(), batch.sfreq, list(batch.channels))
            result = pd.DataFrame(result) if isinstance(result, dict) else result
            values = np.asarray(result, float)
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:  # the user's own code can raise anything
            raise InputError(
                f"features: {reference} failed ({type(error).__name__}: {error}). It takes the "
                "windows, the rate and the channel names, and must return numbers. Correct it."
            ) from error
        if values.shape[:1] != batch.windows.shape[:1] or not values.size:
            raise InputError(
                f"features: {reference} was given windows of shape {batch.windows.shape}, and "
                f"returned {'None' if result is None else values.shape}. Return one row a window."
            )
        if np.isinf(values).any():
            raise InputError(
                f"features: {reference} returned an infinite value. Return NaN for one that is "
                "undefined, which is then filled in from the training fold."
            )
        values = values.reshape(len(values), -1)
        is_named = isinstance(result, pd.DataFrame) and result.columns.is_unique
        names = result.columns if is_named else range(values.shape[1])
        for name, column in zip(names, values.T, strict=True):
            yield f"{prefix}_{name}", column

    return compute
