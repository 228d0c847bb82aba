"""The words that people and programs write where a value is not known."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from eegleak.core.errors import InputError, listing

if TYPE_CHECKING:  # planning imports this file, and must not wait for pandas
    import pandas as pd

EXCEL_ERRORS = ("#n/a", "#nv", "#value!", "#ref!", "#div/0!", "#name?", "#null!")
SIGNS = ("", "?", "-", "--", "–", ".")
UNKNOWN = frozenset(["na", "n/a", "n.a.", "<na>", "nan", "null", "unknown", *SIGNS, *EXCEL_ERRORS])
# Beside its opposite, such a word is a value.
OPPOSITES = {"-": "+", "–": "+", "unknown": "known"}
CODES = (-99999, -9999, -999, -99, 99, 999, 9999, 99999)
# A code lies this many times the range of the other values beyond them.
FAR = 3


def unknown_among(texts: Iterable[str]) -> list[str]:
    """The values of one column that say that the value is not known."""
    words = {text: text.strip().casefold() for text in set(texts)}
    present = set(words.values())
    return sorted(t for t, w in words.items() if w in UNKNOWN and OPPOSITES.get(w) not in present)


def check_known_labels(where: object, labels: Sequence[str], places: Iterable[object]) -> None:
    """Refuse labels such as NA. It is for a run without `keep.classes`, which settles the doubt."""
    if unknown := unknown_among(labels):
        whose = dict.fromkeys(p for p, text in zip(places, labels, strict=True) if text in unknown)
        raise InputError(
            f"{where}: the label is {listing(map(repr, unknown))} for {listing(whose)}, which "
            "usually means that it is not known. To leave those out, set keep: "
            f"{{classes: {sorted(set(labels) - set(unknown))[:30]}}}. If it is a class, name it "
            "there too."
        )


def check_no_codes(where: object, numbers: "pd.DataFrame") -> None:
    """Refuse a number such as -999 that lies far from all the others of its column."""
    ends = numbers.agg(["min", "max"]) if numbers.size else numbers
    for name in ends.columns[ends.isin(CODES).any()]:
        is_code = numbers[name].isin(CODES)
        others = numbers[name][~is_code]
        reach = FAR * (others.max() - others.min())
        far = numbers[name][
            is_code & ~numbers[name].between(others.min() - reach, others.max() + reach)
        ]
        if others.nunique() > 2 and len(far):
            raise InputError(
                f"{where}: '{name}' holds {far.iloc[0]:g}, and its other values lie between "
                f"{others.min():g} and {others.max():g}. That usually means that a value is not "
                f"known. Empty those cells or, if it was measured, write {far.iloc[0]:g}.001."
            )
