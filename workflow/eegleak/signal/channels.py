"""One name for each electrode, whatever a file calls it, and where it lies."""

import re
from collections.abc import Iterable
from functools import cache

import mne
import numpy as np

from eegleak.config.cleaning import Cleaning

MONTAGE = "colin27_1005"
NEWER_NAMES = {"t3": "t7", "t4": "t8", "t5": "p7", "t6": "p8"}
EARS = {"A1", "A2", "M1", "M2"}
PREFIX = re.compile(r"^(eeg[\s_.:-]*|raw_|brainvision rda_)(?=[a-z])", re.IGNORECASE)
REFERENCE_SUFFIX = re.compile(
    r"\s*[-:_/]\s*(ref\d?|le|re|ar|avg?|car|[am][12]|a1\+?a2|m1\+?m2)$", re.IGNORECASE
)
UNIT = re.compile(r"(?<=\w)(?: ?[(\[]([mnuµμ]?)V[)\]]|[ _]([mnuµμ])V)$", re.IGNORECASE)
# Cut off only where a site remains: an ear as in C3M2, and MNE's number for a repeated label.
SUFFIX_OF_A_SITE = re.compile(r"\s*[am][12]$|-\d$", re.IGNORECASE)


@cache
def montage(name: str = MONTAGE) -> mne.channels.DigMontage:
    return mne.channels.make_standard_montage(name)


@cache
def _sites() -> dict[str, str]:
    return {name.lower(): name for name in montage().ch_names if name.lower() not in NEWER_NAMES}


def canonical(name: str) -> str:
    """`EEG FP1-REF` is Fp1, T3 is T7, and `fp1-f7` is Fp1-F7. Other names only lose affixes."""
    bare = PREFIX.sub("", UNIT.sub("", name.strip())).rstrip(". ")
    for spelling in (bare, SUFFIX_OF_A_SITE.sub("", bare)):
        parts = [part.strip(". ").lower() for part in REFERENCE_SUFFIX.sub("", spelling).split("-")]
        sites = [_sites().get(NEWER_NAMES.get(part, part), "") for part in parts]
        if all(sites):
            return "-".join(sites)
    return REFERENCE_SUFFIX.sub("", bare) or bare


def reference_channels(cleaning: Cleaning) -> list[str]:
    return [canonical(name) for name in cleaning.reference or () if name.lower() != "average"]


def unit_of(name: str) -> str | None:
    """The unit in a column's name such as `Cz (mV)` or `Cz_uV`."""
    match = UNIT.search(name)
    return match and f"{(match[1] or match[2] or '').lower()}V"


def is_placed(name: str) -> bool:
    """Whether a canonical name is a 10-05 site, or a pair of them."""
    return all(site in _sites() for site in name.lower().split("-"))


def scalp_positions(names: list[str]) -> dict[str, list[float]] | None:
    """Places seen from above, nose up, with Cz at 0 and the Fpz-T7-Oz ring near 1. None unless
    every name has one. A bipolar pair lies between its sites."""
    if not all(is_placed(canonical(name)) for name in names):
        return None
    known = montage().get_positions()["ch_pos"]
    centre = np.mean([known[site] for site in ("Fpz", "Oz", "T7", "T8")], axis=0)
    radii = np.abs([known["T8"][0], known["Fpz"][1], known["Cz"][2]] - centre)
    places = {}
    for name in names:
        own = [known[site] for site in canonical(name).split("-")]
        x, y, z = (np.mean(own, axis=0) - centre) / radii
        distance = np.arctan2(np.hypot(x, y), z) / (np.pi / 2)
        places[name] = (np.array([x, y]) / np.hypot(x, y) * distance).round(3).tolist()
    return places


def in_order(names: Iterable[str]) -> list[str]:
    """Front to back, then other names with their numbers in counting order."""
    rank = {site: index for index, site in enumerate(_sites().values())}

    def key(name: str) -> tuple[int, str]:
        padded = re.sub(r"\d+", lambda number: number[0].zfill(6), name)
        return rank.get(name.split("-")[0], len(rank)), padded

    return sorted(set(names), key=key)
