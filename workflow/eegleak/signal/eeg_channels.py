"""Which of a file's channels are scalp EEG. Most formats call every signal EEG, so names decide."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from eegleak.signal import channels

NOT_EEG = re.compile(
    r"e[ck]g|eog|emg|trig|status|^sti|marker|event|annot|resp|temp(?!oral)|gsr|eda|pulse|spo2|sao2|"
    r"plet|photic|acc|gyro|counter|chin|light|sound|snor|flow|thor|abd|chest|nasal|press|therm|"
    r"^meg|ppg|heart|batter|quality|impedance|interpolated|time|index|sample|analog|digital|"
    r"^(loc|roc|hr|pos(ition)?|body.*|[lr]?[ _]?leg.*|mic|[xyz]|t|sec(ond)?s?|id|row|other.*)$|"
    r"^(exg|erg|misc|dc|bip)[\s_]*\d*$|aux|^(cq|eq|pow|hsi|mot|pm)[._]|"
    r"^(delta|theta|alpha|beta|gamma)|label|class|target|condition|subject|session|trial|epoch|"
    r"^(headband|validation|package|packet|elements|attention|meditation|sampling|(low|mid|high) )",
    re.IGNORECASE,
)
TRIGGER = re.compile(
    r"status|sti ?\d+|(stim(ulus)?|trig(ger)?s?|markers?|events?|elements)"
    r"[ _]?(channel|value(int)?|code|id|\d+)?",
    re.IGNORECASE,
)
NUMBERED_ELECTRODE = re.compile(
    r"((eeg|exg)?[ _-]*(ch(an(nel)?)?|e|electrode)?)[ _-]*\d+", re.IGNORECASE
)
ONLY_CALLED_EEG = re.compile(r"eeg(-\d+)?", re.IGNORECASE)  # MNE numbers a repeated label
CALLED_EEG_AND_NUMBERED = re.compile(r"eeg[\s_.-]*(\d*|\(?sec\)?)", re.IGNORECASE)
FEWEST_ON_A_CAP = 16
MOST_OTHER_SENSORS = 40  # so many unknown names are those of a dense cap
BANK_SIZE = 32
BIOSEMI_CAPS = ("biosemi128", "biosemi160", "biosemi256")


class ChannelChoice(NamedTuple):
    """Stored names. `left_out` gives reasons, and `unsure` those that no name shows to be EEG."""

    eeg: list[str]
    left_out: dict[str, str]
    unsure: list[str]


def scalp_eeg(types: Mapping[str, str], renamed: Mapping[str, str] | None = None) -> ChannelChoice:
    """Part a file's channels, given as stored name to MNE's type. Some may be `renamed`."""
    shown = {stored: (renamed or {}).get(stored, stored) for stored in types}
    names = {stored: channels.canonical(shown[stored]) for stored in types}
    banks = _banks(names.values())
    is_numbered_by_e = "E3" in names.values()  # otherwise E1 and E2 are the eyes of a sleep study
    left_out = {}
    for stored, name in names.items():
        is_eye = name in ("E1", "E2") and not is_numbered_by_e and name not in banks
        if types[stored] != "eeg" or NOT_EEG.search(name) or is_eye:
            left_out[stored] = "not EEG"
        elif not re.search(r"[^\W_]", re.sub(r"(?<=\W)-\d+$", "", shown[stored])):
            left_out[stored] = "a placeholder without a name"
        elif name in channels.EARS and name not in banks:
            left_out[stored] = "ear or mastoid"
    rest = [stored for stored in types if stored not in left_out]
    sites = [s for s in rest if names[s] in banks or channels.is_placed(names[s])]
    others = [s for s in rest if s not in sites]
    family = {s: re.sub(r"\d+$", "#", names[s]) for s in others}
    sizes = Counter(family.values())
    on_a_cap = [s for s in others if sizes[family[s]] >= FEWEST_ON_A_CAP]
    called_eeg = [s for s in others if shown[s].lower().startswith("eeg")]
    numbered = [s for s in others if s in on_a_cap or NUMBERED_ELECTRODE.fullmatch(names[s])]

    if not sites:
        added = [*numbered, *called_eeg] or others
    elif len(others) >= MOST_OTHER_SENSORS and len(sites) < FEWEST_ON_A_CAP:
        added = numbered if 2 * len(numbered) > len(others) else others
    else:
        # Beside a full set of sites, numbered channels are spare inputs.
        added = numbered if len(sites) < min(len(numbered), FEWEST_ON_A_CAP) else []
    plain = ONLY_CALLED_EEG if len(sites) >= FEWEST_ON_A_CAP else CALLED_EEG_AND_NUMBERED
    added = [*added, *(s for s in others if plain.fullmatch(shown[s]))]
    left_out |= {s: "no scalp site" for s in others if s not in added}
    sure = called_eeg + [s for s in on_a_cap if NUMBERED_ELECTRODE.fullmatch(names[s])]
    unsure = [s for s in others if s in added and s not in sure]
    return ChannelChoice([s for s in rest if s not in left_out], left_out, unsure)


def cap_of(stored: Iterable[str]) -> str | None:
    """MNE's montage in which these names have their true places, if one is known."""
    banks = _banks(map(channels.canonical, stored))
    if not banks:
        return channels.MONTAGE
    for cap in BIOSEMI_CAPS:
        known = set(channels.montage(cap).ch_names)
        if banks <= known and len(banks) > 0.9 * len(known):
            return cap
    return None


def _banks(names: Iterable[str]) -> set[str]:
    """The names of a cap that is numbered A1, A2, ... B1, on which C3 is no 10-20 site."""
    lettered = {name for name in names if re.fullmatch(r"[A-Z]\d+", name)}
    if any(int(name[1:]) > BANK_SIZE for name in lettered):
        return set()
    if not ({"A3", "A4"} <= lettered or {"C7", "C8"} <= lettered):
        return set()
    sizes = Counter(name[0] for name in lettered)
    return {name for name in lettered if sizes[name[0]] > 2}
