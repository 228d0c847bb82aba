"""Ids and labels that may be one thing spelled in two ways."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from eegleak.core.errors import InputError, listing
from eegleak.core.findings import Finding, finding


def similar_ids(as_typed: Iterable[str]) -> list[Finding]:
    def bare(text: str) -> str:
        return re.sub(r"(?<!\d)0+(?=\d)", "", re.sub(r"\s", "", text.casefold()))

    findings = []
    for ids in _alike(as_typed, bare):
        stripped = {text.strip() for text in ids}
        outcome = (
            "They count as one person, since spaces around an id are ignored."
            if len(stripped) == 1
            else "They count as different people. If they are one, give them one id and tell "
            "their recordings apart by session, or that person will be in training and test."
        )
        message = f"The ids {listing(map(repr, ids))} differ only in zeros, case or spaces."
        findings.append(finding("similar_ids", f"{message} {outcome}", stripped))
    return findings


def check_labels(where: object, labels: Iterable[str]) -> None:
    def bare(text: str) -> str:
        return re.sub(r"(?<=\d)[.,]0+$", "", " ".join(text.casefold().split()))

    for alike in _alike(labels, bare):
        raise InputError(
            f"{where}: the labels {listing(map(repr, alike))} look like one class. "
            "Spell them the same, or clearly differently."
        )


def _alike(texts: Iterable[str], bare: Callable[[str], str]) -> list[list[str]]:
    spellings = defaultdict(list)
    for text in sorted(set(texts)):
        spellings[bare(text)].append(text)
    return [group for group in spellings.values() if len(group) > 1]
