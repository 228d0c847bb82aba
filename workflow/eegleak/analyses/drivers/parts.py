"""The parts of a model's input that are removed, one at a time."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from eegleak.analyses.drivers import REGIONS, Kind
from eegleak.analyses.identity_map.compute import feature_groups
from eegleak.signal.channels import canonical, is_placed

Bands = Mapping[str, tuple[float, float]]
MOST_FEATURES = 500


@dataclass
class Part:
    """`places` are columns of features, channels of a signal, or frequency bins of a raw window.

    `shares` has each of its columns of relative power, with the channel's other such columns.
    """

    kind: Kind
    name: str
    places: list[int]
    shares: dict[int, list[int]] = field(default_factory=dict)


def of_features(names: list[str], channels: list[str] | None, bands: Bands) -> list[Part]:
    """A table has no `channels`, unless its columns are named like Fp1_alpha."""
    named, by_band = feature_groups(names, list(bands))
    by_channel = {}
    for channel in channels or [name for name in named if is_placed(canonical(name))]:
        word = re.compile(f"(^|[_~]){re.escape(channel)}($|[_~])")
        if columns := [column for column, name in enumerate(names) if word.search(name)]:
            by_channel[channel] = columns
    parts = [
        Part("bands", band, columns, _shares(names, channels or [], bands, band))
        for band, columns in by_band.items()
    ]
    parts += _on_the_scalp(by_channel)
    covered = {column for part in parts for column in part.places} if channels else set()
    return parts + _columns(names, [c for c in range(len(names)) if c not in covered])


def of_channels(channels: list[str]) -> list[Part]:
    return _on_the_scalp({name: [place] for place, name in enumerate(channels)})


def of_frequencies(samples: int, sfreq: float, bands: Bands) -> list[Part]:
    """A model of raw windows also sees what lies outside every band."""
    hertz = np.fft.rfftfreq(samples, 1 / sfreq)
    inside = {name: (low <= hertz) & (hertz < high) for name, (low, high) in bands.items()}
    inside["other frequencies"] = ~np.any(list(inside.values()), axis=0)
    bins = {name: np.flatnonzero(mask).tolist() for name, mask in inside.items()}
    return [Part("bands", name, own) for name, own in bins.items() if own]


def _on_the_scalp(by_channel: dict[str, list[int]]) -> list[Part]:
    regions: dict[str, set[int]] = {name: set() for name in REGIONS}
    for channel, places in by_channel.items():
        site = canonical(channel)  # a bipolar pair goes with its first site
        letters = re.split(r"[\dz]", site)[0] if is_placed(site) else ""
        for name in (name for name, own in REGIONS.items() if letters in own.split()):
            regions[name].update(places)
    return [
        *(Part("regions", name, sorted(places)) for name, places in regions.items() if places),
        *(Part("channels", name, places) for name, places in by_channel.items()),
    ]


def _shares(
    names: list[str], channels: Iterable[str], bands: Bands, band: str
) -> dict[int, list[int]]:
    place = {name: column for column, name in enumerate(names)}
    return {
        place[f"{channel}_{band}"]: [place[f"{channel}_{b}"] for b in bands if b != band]
        for channel in channels
        if band in bands and all(f"{channel}_{b}" in place for b in bands)
    }


def _columns(names: list[str], columns: list[int]) -> list[Part]:
    """Each by itself or, of very many, in runs of neighbours."""
    step = max(1, -(-len(columns) // MOST_FEATURES))
    runs = [columns[start : start + step] for start in range(0, len(columns), step)]
    ends = [dict.fromkeys([names[run[0]], names[run[-1]]]) for run in runs]
    return [Part("features", " to ".join(own), run) for own, run in zip(ends, runs, strict=True)]
