"""Sleep stages and seizures in the layouts that corpora publish them in."""

import re
from collections.abc import Sequence
from pathlib import Path

from defusedxml import ElementTree

from eegleak.config.reading import Reading
from eegleak.core.errors import InputError
from eegleak.signal.events.event import Event
from eegleak.signal.events.event_files import NAMES, UNNAMED
from eegleak.signal.opened import Opened
from eegleak.tables.typed_numbers import LIKE_A_NUMBER

XML_ROOTS = ("PSGAnnotation", "CMPStudyConfig")
# Profusion's codes, under the names that NSRR's own files give them.
NSRR_STAGES = {"0": "Wake|0", "5": "REM sleep|5"} | {n: f"Stage {n} sleep|{n}" for n in "1234"}
USUAL_STAGE_SECONDS = (20, 30)
STAGE = re.compile(r"-?\d([.,]0+(e\+00)?)?|[NS][1-4]|W(ake)?|R(EM)?|Sleep stage .", re.IGNORECASE)
FILE_NAME = re.compile(r"^File name: *(\S+)", re.IGNORECASE | re.MULTILINE)
TSE = "version = tse"
DAY = 86_400


def xml_events(path: Path, reading: Reading) -> list[Event]:
    """NSRR's and Profusion's. Without a map of events, only the stages are labels."""
    try:
        root = ElementTree.parse(path).getroot()
        if root.tag not in XML_ROOTS:
            raise InputError(
                f"{path}: this XML is neither NSRR's nor Profusion's. Save the events as a table "
                "with the columns onset, duration and label, in seconds."
            )
        stages, others = list[Event](), list[Event]()
        for node in root.iter("ScoredEvent"):
            name = (node.findtext("EventConcept") or node.findtext("Name") or UNNAMED).strip()
            onset, duration = (float(node.findtext(tag) or "") for tag in ("Start", "Duration"))
            is_stage = "stage" in node.findtext("EventType", "").lower()
            own = stages if is_stage or name in NSRR_STAGES.values() else others
            own.append(Event(name, onset, duration, tuple(name.split("|"))))
        for index, node in enumerate(root.iter("SleepStage")):
            code, seconds = (node.text or UNNAMED).strip(), float(root.findtext("EpochLength", ""))
            alias = NSRR_STAGES.get(code, code)
            stages.append(Event(code, index * seconds, seconds, (alias, alias.split("|")[0])))
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(
            f"{path}: the XML is damaged, or a Start, Duration or EpochLength in it is no number "
            f"({error}). Correct it, or fetch it again."
        ) from None
    others = [event for event in others if event.name != "Recording Start Time"]
    return stages + others if reading.events or not stages else stages


def stage_lines(text: str) -> list[str] | None:
    """The stages of a file that has one a line, perhaps numbered or under a heading."""
    lines = [line.strip('"\t ,;') for line in text.rstrip().splitlines()]
    if len(lines) > 1 and not STAGE.fullmatch(lines[0]) and lines.count(lines[0]) == 1:
        is_numbered = all(LIKE_A_NUMBER.fullmatch(line) for line in lines[1:] if line)
        is_heading = re.search("|".join([*NAMES, "hypno"]), lines[0], re.IGNORECASE)
        if (is_numbered or is_heading) and not re.search(r"[\t,;]", lines[0]):
            lines = lines[1:]
    pairs = [re.split(r"[\s,;]+", line, maxsplit=1) for line in lines]
    if all(len(pair) == 2 for pair in pairs) and is_counting([pair[0] for pair in pairs]):
        lines = [stage for _, stage in pairs]
    if any(re.search(r"[\t,;]", line) and not STAGE.fullmatch(line) for line in lines):
        return None
    # NumPy saves 2 as 2.000000000000000000e+00.
    return [re.sub(r"(?<=^\d)[.,]0+(e\+00)?$", "", line) for line in lines] or None


def is_counting(cells: list[str]) -> bool:
    return any(cells == list(map(str, range(first, first + len(cells)))) for first in (0, 1))


def stage_events(path: Path, stages: Sequence[str], opened: Opened, seconds: float) -> list[Event]:
    if "" in stages:
        raise InputError(
            f"{path}: stage {stages.index('') + 1} is empty. Write ? for one that was not scored, "
            "or remove the line."
        )
    length = opened.cropped + opened.data.duration
    covered, is_cut = len(stages) * seconds, bool(opened.data.first_samp)
    fitting = [s for s in USUAL_STAGE_SECONDS if abs(len(stages) * s - length) <= s]
    if abs(covered - length) > seconds and not is_cut:
        if covered > length or fitting:
            remedy = (
                f"They fit with dataset.stage_seconds: {fitting[0]}."
                if fitting
                else "Check dataset.stage_seconds, and that the two files belong together."
            )
            raise InputError(
                f"{path}: {len(stages):,} stages of {seconds:g} s last {covered:,g} s, and "
                f"{opened.path} lasts {length:,g} s. {remedy}"
            )
        message = "The stages end before the recording in {}. They are taken to start with it."
        opened.notes.append(("shifted_annotations", message))
    return [Event(stage, index * seconds, seconds) for index, stage in enumerate(stages)]


def tse_events(path: Path, text: str) -> list[Event]:
    """TUH's older files: a start, a stop, a label and its probability."""
    events = []
    for line in filter(str.strip, text.splitlines()[1:]):
        if not (match := re.match(r"\s*(\d+\.?\d*)\s+(\d+\.?\d*)\s+(\S+)", line)):
            raise InputError(f"{path}: '{line}' is no start, stop and label. Correct the line.")
        events.append(Event(match[3], float(match[1]), float(match[2]) - float(match[1])))
    return events


def listed_seizures(path: Path, text: str, opened: Opened) -> list[Event]:
    """From a person's list: CHB-MIT's, in seconds, or Siena's, in times of day."""
    _, *parts = FILE_NAME.split(text)
    blocks = [
        block
        for name, block in zip(parts[::2], parts[1::2], strict=True)
        if Path(name).stem.lower() == opened.path.stem.lower()
    ]
    if not blocks:
        raise InputError(
            f"{path}: it does not list {opened.path.name}. Correct the name there or, if that "
            "recording has no seizure, empty its cell annotations in the sheet."
        )
    events = []
    for block in blocks:
        starts, ends = (
            [_seconds(path, time, block) for time in _values(rf"(?:Seizure *\d* )?{word}", block)]
            for word in ("start time", "end time")
        )
        counts = {str(len(starts)), str(len(ends)), *_values("Number of Seizures in File", block)}
        times = list(zip(starts, ends, strict=False))
        length = opened.data.first_time + opened.data.duration
        if len(counts) > 1 or any(not start < end <= length + 1 for start, end in times):
            raise InputError(
                f"{path}: a seizure of {opened.path.name} lacks a time, ends before it starts, or "
                f"ends after the recording's {length:,g} s. Correct its times."
            )
        events += [Event("seizure", start, end - start) for start, end in times]
    return events


def _values(key: str, block: str) -> list[str]:
    return re.findall(rf"^ *{key} *: *(.*?) *$", block, re.IGNORECASE | re.MULTILINE)


def _seconds(path: Path, time: str, block: str) -> float:
    def of_day(typed: str) -> int:
        if not (match := re.fullmatch(r"(\d\d?)[.:](\d\d)[.:](\d\d)", typed)):
            raise InputError(
                f"{path}: '{typed}' is no time. Write one, as in 2996 seconds or 19.58.36. A time "
                "of day needs a line 'Registration start time' too."
            )
        return int(match[1]) * 3600 + int(match[2]) * 60 + int(match[3])

    if match := re.fullmatch(r"(\d+\.?\d*) *seconds", time):
        return float(match[1])
    return (of_day(time) - of_day("".join(_values("Registration start time", block)[:1]))) % DAY
