"""One name for each electrode, whatever a file calls it, and which channels are scalp EEG."""

import re
from collections.abc import Iterable, Mapping
from functools import cache

import mne
import numpy as np

MONTAGE = "colin27_1005"
NEWER_NAMES = {"t3": "t7", "t4": "t8", "t5": "p7", "t6": "p8"}
EARS = {"A1", "A2", "M1", "M2"}
REFERENCE_SUFFIX = re.compile(
    r"\s*[-:_]\s*(ref\d?|le|re|ar|avg?|car|[am][12]|a1\+?a2|m1\+?m2)$", re.IGNORECASE
)
NOT_EEG = re.compile(
    r"e[ck]g|eog|emg|^(loc|roc)$|trig|status|^sti|marker|event|annot|resp|temp|gsr|eda|pulse|"
    r"spo2|sao2|pleth|photic|acc|gyro|counter|^(exg|aux|misc|dc)\s*\d*$",
    re.IGNORECASE,
)


@cache
def montage() -> mne.channels.DigMontage:
    return mne.channels.make_standard_montage(MONTAGE)


@cache
def _sites() -> dict[str, str]:
    return {name.lower(): name for name in montage().ch_names if name.lower() not in NEWER_NAMES}


def canonical(name: str) -> str:
    bare = re.sub(r"^eeg[\s_:-]*(?=[a-z])", "", name.strip(), flags=re.IGNORECASE).rstrip(". ")
    bare = REFERENCE_SUFFIX.sub("", bare) or bare
    parts = [part.strip(". ").lower() for part in bare.split("-")]
    sites = [_sites().get(NEWER_NAMES.get(part, part), "") for part in parts]
    return "-".join(sites) if all(sites) else bare


def has_position(name: str) -> bool:
    return name.lower() in _sites()


def scalp_positions(names: list[str]) -> dict[str, list[float]] | None:
    """Places seen from above, nose up, with Cz at 0 and the Fpz-T7-Oz ring near 1. None unless
    every name has one. A bipolar pair lies between its sites."""
    sites = {name: canonical(name).split("-") for name in names}
    if not all(has_position(site) for own in sites.values() for site in own):
        return None
    known = montage().get_positions()["ch_pos"]
    centre = np.mean([known[site] for site in ("Fpz", "Oz", "T7", "T8")], axis=0)
    radii = np.abs([known["T8"][0], known["Fpz"][1], known["Cz"][2]] - centre)
    places = {}
    for name, own in sites.items():
        x, y, z = (np.mean([known[site] for site in own], axis=0) - centre) / radii
        distance = np.arctan2(np.hypot(x, y), z) / (np.pi / 2)
        places[name] = (np.array([x, y]) / np.hypot(x, y) * distance).round(3).tolist()
    return places


def scalp_eeg(types: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
    """Part a file's channels (name to MNE type) into scalp EEG and the rest, with the reason."""
    names = {name: canonical(name) for name in types}
    left_out = {
        name: "not EEG" for name in types if types[name] != "eeg" or NOT_EEG.search(names[name])
    }
    eeg = [name for name in types if name not in left_out]
    placed = [name for name in eeg if all(map(has_position, names[name].split("-")))]
    # On caps with their own numbering, A1 is a scalp site and no name says anything.
    if 2 * len(placed) >= len(eeg):
        for name in eeg:
            if names[name] in EARS:
                left_out[name] = "ear or mastoid"
            elif name not in placed:
                left_out[name] = "no scalp site"
    return [name for name in eeg if name not in left_out], left_out


def in_order(names: Iterable[str]) -> list[str]:
    """Front to back, then other names with their numbers in counting order."""
    rank = {site: index for index, site in enumerate(_sites().values())}

    def key(name: str) -> tuple[int, str]:
        return rank.get(name.split("-")[0], len(rank)), re.sub(
            r"\d+", lambda n: n[0].zfill(6), name
        )

    return sorted(set(names), key=key)
