"""Ids and labels that may be one thing spelled in two ways."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from decimal import Decimal

import pandas as pd

from eegleak.core.errors import InputError, listing, raise_problems
from eegleak.core.findings import Finding, finding
from eegleak.sources.parted_ids import Joining, visits
from eegleak.tables.typed_numbers import LIKE_A_NUMBER
from eegleak.tables.unknown import unknown_among

IN_THE_CONFIG = "set dataset.distinct_ids: true"
NOUNS = {
    "subject": ("ids", "person", "people"),
    "family": ("family ids", "family", "families"),
    "stimulus": ("stimulus ids", "stimulus", "stimuli"),
}
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?")
SUMMARY_ROW = re.compile(r"(?i) *(grand )?(mean|average|avg|median|total|sum|stdev|count)[:. ]*")
SEPARATORS = r"[\s_\u2010-\u2015-]+"


def check_ids(
    where: object,
    as_typed: Iterable[str],
    column: str = "subject",
    distinct: bool = False,
    declaration: str = IN_THE_CONFIG,
) -> list[Finding]:
    """Refuse ids that may stand for one person, family or stimulus, such as 3 and 3.0.

    `column` is subject, family or stimulus. If the user has declared them `distinct`, they are
    returned as findings instead. `declaration` tells the user how to declare that.
    """
    ids, one, many = NOUNS[column]
    typed = set(as_typed)
    findings = check_known(where, column, typed, distinct, declaration)
    doubtful = []
    for group in _alike(typed, bare_id):
        stripped = {unicodedata.normalize("NFC", text.strip()) for text in group}
        shown = " and ".join(map(repr, group))
        if len(stripped) == 1:
            outcome = f"They count as one {one}, since spaces around an id are ignored."
        elif distinct:
            outcome = (
                f"They count as different {many}, as you declared. If they are one, that {one} is "
                "in training and test."
            )
        else:
            doubtful.append(shown)
            continue
        message = f"The {ids} {shown} differ only in how they are written. {outcome}"
        findings.append(finding("similar_ids", message, stripped if column == "subject" else ()))
    if doubtful:
        more = f" (and {len(doubtful) - 12} more)" if len(doubtful) > 12 else ""
        raise InputError(
            f"{where}: these {ids} differ only in how they are written, so each group may be one "
            f"{one}, which would then be in training and test: {'; '.join(doubtful[:12])}{more}. "
            f"Write each {one}'s id in one way. If they are different {many}, {declaration}."
        )
    if column == "subject":
        if not distinct and (sums := sorted(filter(SUMMARY_ROW.fullmatch, typed))):
            raise InputError(
                f"{where}: the id {listing(map(repr, sums))} looks like a row that sums up the "
                f"others. Remove all such rows. If it is a person, {declaration}."
            )
        findings += check_joining(where, visits(map(str.strip, typed)), distinct, declaration)
    return findings


def check_known(
    where: object,
    column: str,
    cells: Iterable[str],
    distinct: bool,
    declaration: str = IN_THE_CONFIG,
) -> list[Finding]:
    """Refuse an id such as NA, under which strangers would be one subject, site or session."""
    names = set(cells)
    unknown = unknown_among(names) + sorted(names & {"None"} if column == "subject" else ())
    if not unknown:
        return []
    said = f"the {column} is {listing(map(repr, unknown))} in some rows"
    if not distinct:
        raise InputError(
            f"{where}: {said}, which usually means that it is not known. Fill it in or remove "
            f"those rows. If it is a name, such as initials, {declaration}."
        )
    message = (
        f"As you declared ids distinct, it counts as a name that {said}. If it stands for "
        f"unknown, those rows are wrongly taken for one {column}."
    )
    return [finding("missing_values", message, unknown if column == "subject" else ())]


def check_joining(
    where: object, joining: Joining | None, distinct: bool, declaration: str = IN_THE_CONFIG
) -> list[Finding]:
    """Refuse ids that may be visits or pieces of one person, unless they are declared distinct."""
    if not joining:
        return []
    if distinct:
        message = (
            f"{joining.why[0].upper()}{joining.why[1:]}. They count as different people, as you "
            "declared. If they are one, that person is in training and test."
        )
        return [finding("similar_ids", message, joining.ids)]
    pattern = joining.pattern.replace("'", "''")
    remedy = (
        f"set dataset.subject_pattern: '{pattern}'"
        if declaration == IN_THE_CONFIG
        else "give each person one id"
    )
    raise InputError(
        f"{where}: {joining.why}. Each group may be one person, who would then be in training and "
        f"test. If so, {remedy}. If they are different people, {declaration}."
    )


def cut_ids(where: object, cells: pd.Series, pattern: str | None) -> pd.Series:
    """The id in each cell, which is the first group of `dataset.subject_pattern` if that is set."""
    if not pattern:
        return cells
    found = {cell: re.search(pattern, cell) for cell in cells.unique()}
    if lacking := [repr(cell) for cell, match in found.items() if not (match and match[1])]:
        raise InputError(
            f"{where}: dataset.subject_pattern finds no id in {listing(lacking, 4)}. "
            "Correct the pattern or the id."
        )
    return cells.map({cell: match[1] for cell, match in found.items() if match})


def check_labels(where: object, labels: Iterable[str]) -> None:
    def bare(text: str) -> str:
        return re.sub(r"(?<=\d)[.,]0+$", "", " ".join(_visible(text).split()))

    for alike in _alike(labels, bare):
        raise InputError(
            f"{where}: the labels {listing(map(repr, alike))} look like one class. "
            "Spell them the same, or clearly differently."
        )


def number_problem(label: str, place: str) -> str | None:
    """What is wrong with a label that must be a number, if anything. `place` is such as "row 3"."""
    if LIKE_A_NUMBER.fullmatch(label):
        return None
    if unknown_among([label]):
        return (
            f"the label of {place} is '{label}', so it is not known. Fill it in, or leave that "
            "person out with keep.subjects."
        )
    return (
        f"the label '{label}' of {place} is no number. Correct it or, if the labels are classes, "
        "remove label_type."
    )


def check_label_column(where: object, labels: pd.Series, label_type: str) -> None:
    """`labels` are text, indexed by their rows. As numbers, 3 and 3.0 are simply equal."""
    if label_type == "class":
        return check_labels(where, labels.dropna().unique())
    problems = (
        number_problem(text, f"row {row}")
        for row, text in labels.dropna().drop_duplicates().items()
    )
    return raise_problems(list(filter(None, problems))[:5], str(where))


def _visible(text: str) -> str:
    """Without letter case, typographic forms and characters of no width."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    return "".join(c for c in plain if unicodedata.category(c) != "Cf")


def bare_id(text: str) -> Hashable:
    bare = _visible(text).strip().strip("'\"").removeprefix("sub-")
    if NUMBER.fullmatch(bare):
        return Decimal(bare.replace(",", "."))
    bare = re.sub(r"(?<=\d)[.,]0+$", "", bare)
    # Between digits a separator matters: 1_11 is not 11_1.
    bare = re.sub(rf"(?<=\d){SEPARATORS}(?=\d)", "/", bare)
    bare = re.sub(rf"(?<=\w){SEPARATORS}(?=\w)", "", bare)
    return re.sub(r"(?<!\d)0+(?=\d)", "", bare)


def _alike(texts: Iterable[str], bare: Callable[[str], Hashable]) -> list[list[str]]:
    spellings = defaultdict(list)
    for text in sorted(set(texts)):
        spellings[bare(text)].append(text)
    return [group for group in spellings.values() if len(group) > 1]
