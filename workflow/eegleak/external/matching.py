"""Give the external cohort the training cohort's columns and classes, where that is certain."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

import pandas as pd

from eegleak.core.errors import InputError, listing, suggestion
from eegleak.core.findings import Finding, finding
from eegleak.core.wording import counted, in_words
from eegleak.tables.spreadsheets import header_key

# The four electrodes that were renamed when the 10-20 system was extended.
NEWER_SITES = {"t3": "t7", "t4": "t8", "t5": "p7", "t6": "p8"}


def matched(message: str, subjects: Iterable[str] = (), **details: str) -> Finding:
    """The Methods tell of those with a `cause`, and may quote its `detail`."""
    return finding("external_matched", f"In the external cohort: {message}", subjects, **details)


def same_columns(
    features: pd.DataFrame, wanted: Sequence[str]
) -> tuple[pd.DataFrame, list[Finding]]:
    """The features under the `wanted` names, in their order."""
    given = list(features.columns)
    source = _pairs(wanted, given, _column_key)
    spare = [name for name in given if name not in source.values()]
    if lacking := [name for name in wanted if name not in source]:
        others = f" Its other columns are {listing(spare)}." if spare else ""
        raise InputError(
            f"the models need {counted(len(lacking), 'feature')} for which the external cohort "
            f"has no value: {listing(lacking)}.{others} Add or rename them there, or leave them "
            "out of the training cohort too."
        )
    findings = []
    if renamed := [f"{own} is {name}" for name, own in source.items() if own != name]:
        message = f"columns are matched by their spelling ({listing(renamed)})."
        findings.append(matched(message, cause="renamed_columns"))
    if spare:
        findings.append(
            matched(f"the training cohort lacks {listing(spare)}, so those are not used.")
        )
    return features[[source[name] for name in wanted]].set_axis(list(wanted), axis=1), findings


def same_classes(
    labels: pd.Series, classes: Sequence[str], renamed: Mapping[str, str], are_chosen: bool = False
) -> tuple[pd.Series, list[Finding]]:
    """The labels under the names in `classes`.

    Where those `are_chosen` from more, and all are found, any other label comes back missing.
    """
    given = sorted(labels.unique())
    for old, new in renamed.items():
        for name, known, whose in ((old, given, "external"), (new, classes, "training")):
            if name not in known:
                raise InputError(
                    f"rename_classes: '{name}' is no class of the {whose} cohort. "
                    + suggestion(name, known)
                )
    names = _pairs([name for name in given if name not in renamed], classes, _class_key)
    names |= renamed
    unknown = [name for name in given if name not in names]
    if unknown and not (are_chosen and {*names.values()} == {*classes}):
        # A guess that is pasted could reverse the classes.
        example = ", ".join(f"{name}: <its class>" for name in unknown[:2])
        raise InputError(
            f"the external cohort has the labels {listing(unknown)}, and the models know only "
            f"{listing(classes)}. Say which is which, as in rename_classes: "
            f"{{{example}}}, or leave those windows out."
        )
    findings = []
    if changed := [f"'{old}' is '{new}'" for old, new in names.items() if old != new]:
        message = f"classes are renamed ({listing(changed)})."
        detail = in_words(f"{old} to {new}" for old, new in names.items() if old != new)
        findings.append(matched(message, cause="renamed_classes", detail=detail))
    if unknown:
        windows = counted(int(labels.isin(unknown).sum()), "window")
        message = f"keep.classes leaves out {listing(unknown)} ({windows})."
        findings.append(matched(message, cause="other_classes"))
    return labels.map(names), findings


def _pairs(names: Sequence[str], among: Sequence[str], key: Callable[[str], str]) -> dict[str, str]:
    """For each name, itself or else the only other spelling of it that is still free."""
    same = set(names) & set(among)

    def alone(side: Sequence[str]) -> dict[str, str]:
        keys = pd.Series({name: key(name) for name in side if name not in same}, dtype=object)
        return {own: str(name) for name, own in keys.drop_duplicates(keep=False).items()}

    free = alone(among)
    return {name: name for name in names if name in same} | {
        name: free[own] for own, name in alone(names).items() if own in free
    }


def _column_key(name: str) -> str:
    return "_".join(NEWER_SITES.get(part, part) for part in header_key(name).split("_"))


def _class_key(name: str) -> str:
    """One table's 1 is another's 1.0."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", header_key(name))
