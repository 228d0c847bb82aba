"""Decide which channels the whole cohort uses, and what happens to files that lack some."""

from collections import Counter, defaultdict

from eegleak.config.cleaning import ChannelPolicy, Cleaning
from eegleak.core.errors import listing
from eegleak.core.files import Json
from eegleak.core.findings import Finding, finding
from eegleak.signal import channels
from eegleak.signal.cleaning import reference_channels
from eegleak.signal.headers import Header

CHOICES = (
    "Set bad_channels to common (use the channels that every file has), interpolate, or "
    "skip_file (leave such files out)."
)
FEWEST_TO_INTERPOLATE_FROM = 4
UNUSABLE = "The recordings cannot be used"


def agree_on_channels(
    headers: list[Header], chosen: list[str] | None, policy: ChannelPolicy, cleaning: Cleaning
) -> tuple[Json, list[Finding], list[str]]:
    """Return the plan that preprocessing follows, the findings, and the problems."""
    reference = reference_channels(cleaning)
    present = channels.in_order(name for h in headers for name in h.eeg)
    good = Counter(name for h in headers for name in h.eeg if name not in h.faults)
    problems = [
        f"channels: no recording has '{name}'. Correct or remove it."
        for name in chosen or ()
        if channels.canonical(name) not in present
    ]
    problems += [
        f"rename_channels: no recording has '{name}'. They have {listing(present, 20)}."
        for name in cleaning.rename_channels
        if headers and not any(name in h.renamed for h in headers)
    ]
    problems += [
        f"reference needs a good channel that {h.describe(reference)} lacks. Choose another."
        for h in headers
        if h.lacks(reference)
    ]

    left_out = {name: reason for h in headers for name, reason in h.left_out.items()}
    # What one file's names or types leave out and another's do not is missing in the first.
    left_out = {name: reason for name, reason in left_out.items() if name not in present}
    for name in present:
        if not good[name]:
            left_out[name] = "bad or flat in every file that has it"
        elif [name] == reference:
            left_out[name] = "the reference"
        elif policy == "common" and good[name] < len(headers):
            left_out[name] = "missing, flat or bad in some files"
        elif policy != "error" and 2 * sum(name in h.eeg for h in headers) < len(headers):
            left_out[name] = "in fewer than half of the files"
    names = [name for name in present if name not in left_out]
    if len(names) < (2 if cleaning.reference and not reference else 1) and not problems:
        problems += [
            f"{len(names)} EEG channels are usable in {h.recording.path} and the other files, "
            f"which is too few. Left out are {_by_reason(left_out)}. List the ones to use in "
            "channels."
            for h in headers[:1]
        ]

    findings = []
    if left_out:
        message = f"These channels are left out: {_by_reason(left_out)}."
        findings.append(finding("dropped_channels", message, channels=sorted(left_out)))

    plan: Json = {"channels": names, "lacking": defaultdict(dict), "skipped": defaultdict(list)}
    if incomplete := [h for h in headers if h.lacks(names)]:
        files = listing((h.describe(names) for h in incomplete), 20)
        subjects = [h.recording.subject for h in incomplete]
        if policy == "interpolate":
            for h in incomplete:
                plan["lacking"][h.recording.subject][h.recording.name] = h.lacks(names)
                if not _can_interpolate(h, names):
                    problems.append(
                        f"{h.describe(names)} cannot be interpolated, which takes known "
                        f"positions and {FEWEST_TO_INTERPOLATE_FROM} good channels. Set "
                        "bad_channels to common or skip_file."
                    )
            message = f"Channels are interpolated in {files}."
            shares = [
                (h.recording.subject, h.recording.name, len(h.lacks(names)) / len(names))
                for h in incomplete
            ]
            findings.append(
                finding("interpolated_channels", message, subjects, interpolated=shares)
            )
        elif policy == "skip_file" and len(incomplete) < len(headers):
            for h in incomplete:
                plan["skipped"][h.recording.subject].append(h.recording.name)
            counts = Counter(h.recording.label or "labelled by events" for h in incomplete)
            by_class = listing(f"{label}: {count}" for label, count in sorted(counts.items()))
            message = f"{len(incomplete)} recordings are left out ({by_class}): {files}."
            findings.append(finding("dropped_recordings", message, subjects))
        else:
            problems.append(f"Not every file has every channel: {files}. {CHOICES}")
    return plan, findings, problems


def _by_reason(left_out: dict[str, str]) -> str:
    by_reason = defaultdict(list)
    for name, reason in sorted(left_out.items()):
        by_reason[reason].append(name)
    return "; ".join(f"{listing(names, 20)} ({why})" for why, names in by_reason.items()) or "none"


def _can_interpolate(header: Header, names: list[str]) -> bool:
    placed = channels.montage(header.cap).ch_names if header.cap else []
    lacking = header.lacks(names)
    sources = [name for name in names if name not in lacking and name in placed]
    return len(sources) >= FEWEST_TO_INTERPOLATE_FROM and set(lacking) <= set(placed)
