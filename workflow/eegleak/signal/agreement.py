"""Decide which channels the whole cohort uses, and what happens to files that lack some."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from eegleak.config.cleaning import ChannelPolicy, Cleaning
from eegleak.core.errors import listing
from eegleak.core.findings import Finding, finding
from eegleak.signal import channels
from eegleak.signal.headers import Header
from eegleak.signal.results import ChannelPlan

FEWEST_TO_INTERPOLATE_FROM = 4
UNUSABLE = "The recordings cannot be used"


class Agreement:
    """`used` are the cohort's channels, and `incomplete` the files that lack some of them."""

    def __init__(self, headers: list[Header], policy: ChannelPolicy, cleaning: Cleaning) -> None:
        self.headers, self.policy, self.cleaning = headers, policy, cleaning
        self.reference = channels.reference_channels(cleaning)
        self.present = channels.in_order(name for h in headers for name in h.channels.eeg)
        # What one file's names or types leave out and another's do not is missing in the first.
        reasons = {name: why for h in headers for name, why in h.channels.left_out.items()}
        reasons |= {name: self._why_left_out(name) for name in self.present}
        self.left_out = {name: why for name, why in reasons.items() if why}
        self.used = [name for name in self.present if name not in self.left_out]
        self.incomplete = [h for h in headers if h.lacks(self.used)]

    def _why_left_out(self, name: str) -> str:
        having = [h.channels for h in self.headers if name in h.channels.eeg]
        good = sum(name not in own.faults for own in having)
        if not good:
            return "bad or flat in every file that has it"
        if [name] == self.reference:
            return "the reference"
        if self.policy == "common" and good < len(self.headers):
            return "missing, flat or bad in some files"
        if self.policy != "error" and 2 * len(having) < len(self.headers):
            return "in fewer than half of the files"
        return ""

    def plan(self) -> ChannelPlan:
        lacking: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for h in self.incomplete:
            lacking[h.recording.subject][h.recording.name] = h.lacks(self.used)
        interpolates = self.policy == "interpolate"
        return ChannelPlan(channels=self.used, lacking=lacking, interpolates=interpolates)

    def problems(self, chosen: list[str] | None) -> Iterator[str]:
        named = [
            f"channels: no recording has '{name}'. Correct or remove it."
            for name in chosen or ()
            if channels.canonical(name) not in self.present
        ]
        named += [
            f"rename_channels: no recording has '{name}'. They have {listing(self.present, 20)}."
            for name in self.cleaning.rename_channels
            if not any(name in h.channels.renamed for h in self.headers)
        ]
        named += [
            f"reference needs a good channel that {h.describe(self.reference)} lacks. Choose "
            "another."
            for h in self.headers
            if h.lacks(self.reference)
        ]
        yield from named
        fewest = 2 if self.cleaning.reference and not self.reference else 1
        if len(self.used) < fewest and not named:
            yield (
                f"{len(self.used)} EEG channels are usable in {self.headers[0].path} and the other "
                f"files, which is too few. Left out are {self._by_reason()}. List the ones to use "
                "in channels."
            )
        can_skip = self.policy == "skip_file" and len(self.incomplete) < len(self.headers)
        if self.policy == "interpolate":
            yield from (
                f"{h.describe(self.used)} cannot be interpolated, which takes known positions and "
                f"{FEWEST_TO_INTERPOLATE_FROM} good channels. Set bad_channels to common or "
                "skip_file."
                for h in self.incomplete
                if not _can_interpolate(h, self.used)
            )
        elif self.incomplete and not can_skip:
            yield (
                f"Not every file has every channel: {self._files()}. Set bad_channels to common "
                "(use the channels that every file has), interpolate, or skip_file (leave such "
                "files out)."
            )

    def findings(self) -> Iterator[Finding]:
        if self.left_out:
            message = f"These channels are left out: {self._by_reason()}."
            yield finding("dropped_channels", message, channels=sorted(self.left_out))
        subjects = [h.recording.subject for h in self.incomplete]
        if subjects and self.policy == "interpolate":
            message = f"Channels are interpolated in {self._files()}."
            yield finding("interpolated_channels", message, subjects)
        elif subjects:
            counts = Counter(h.recording.label or "labelled by events" for h in self.incomplete)
            by_class = listing(f"{label}: {count}" for label, count in sorted(counts.items()))
            message = f"{len(subjects)} recordings are left out ({by_class}): {self._files()}."
            yield finding("dropped_recordings", message, subjects)

    def _files(self) -> str:
        return listing((h.describe(self.used) for h in self.incomplete), 20)

    def _by_reason(self) -> str:
        names = defaultdict(list)
        for name, why in sorted(self.left_out.items()):
            names[why].append(name)
        return "; ".join(f"{listing(own, 20)} ({why})" for why, own in names.items()) or "none"


def _can_interpolate(header: Header, names: list[str]) -> bool:
    placed = set(channels.montage(cap).ch_names if (cap := header.channels.cap) else ())
    lacking = set(header.lacks(names))
    return lacking <= placed and len(placed & set(names) - lacking) >= FEWEST_TO_INTERPOLATE_FROM
