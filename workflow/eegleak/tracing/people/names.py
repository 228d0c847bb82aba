"""Tell people from the names of columns and files."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

# A guess can show a leak, but never clears a script.
NOBODY, GUESS, SURE = 0, 1, 2
LEAST_GUESSED = 4

_SUBJECT = "subject|subj|sub|sbj|participant|person|user|volunteer|proband|sujeto|sujet|soggetto"
_ROLE = "patient|paciente|pat|child|driver|student|pilot|individual"
_ID = "id|ids|no|nr|num|number|name|names|code|idx|index|list|array|arr"
PERSON_COLUMN = re.compile(
    rf"(id)?(({_SUBJECT})s?|people|pp?ids?|sids?)({_ID})?|({_ROLE})s?({_ID})|id({_ROLE})"
)
PERSON_WITHIN = re.compile(rf"\b({_SUBJECT}|{_ROLE}) ?ids?\b")
# With two values, such a column says who is a patient.
ROLE_COLUMN = re.compile(rf"({_ROLE})s?")
NAME_COLUMN = re.compile(rf"ids?|names?|groups|group({_ID})|(file|source|path)\w*")
PADDING = {"eeg", "all", "train", "test", "val", "valid", "of", "the"}

KEYWORD = re.compile(rf"{_SUBJECT}|{_ROLE}")
# A number after these is no person's.
NOT_A_PERSON = re.compile(
    r"trials?|tr|sessions?|sess?|runs?|class|label|cat|category|fold|split|part|batch|block|task|"
    r"cond|condition|epochs?|seg|segment|window|win|chunk|ch|chan|channel|day|night|visit|week|"
    r"level|stage|video|clip|stim|stimulus|song|game|record|recording|rec|rep|seed|version|ds"
)
# These may stand for a trial, a side, an electrode or a set, as the Bonn data's Z, O, N and F do.
UNCLEAR_LETTERS = {*"teflrgonzwxyb", "ec", "eo", "ep", "fp", "eeg", "raw", "dat", "exp", "arr"}
PATIENTS = re.compile(
    r"patients?|pacientes?|ad|adhd|mdd|pd|mci|ftd|asd|sz|scz|sch|ocd|ptsd|"
    r"(schiz|alzheim|parkins|depress|autis|alcohol|dement|dyslex|bipolar|disease)[a-z]*"
)
CONTROLS = re.compile(r"controls?|ctrl|ctl|healthy|hc|cn|nc|td|normal|norm")
STATES = re.compile(
    r"train(ing)?|test(ing)?|val(idation)?|rest(ing)?|eyes|open|closed?|ec|eo|pre|post|before|"
    r"after|on|off|baseline|eeg|data|labels?|features?|x|y"
)
NO_NAME = re.compile("|".join(it.pattern for it in (NOT_A_PERSON, STATES, PATIENTS, CONTROLS)))
# Public data sets whose names hide the person.
KNOWN = re.compile(
    r"""(?:^|/)(?:
        (S[CT][47]\d\d)\d[A-Z]              # Sleep-EDF
        | (A0\d)[TE]\b | (B0\d)0\d[TE]      # BCI Competition IV 2a and 2b
        | (chb\d\d)[abc]?_\d | (PN\d\d)-\d  # CHB-MIT and Siena
        | (\d\d?)_20\d{6}\.                 # SEED
        | ([a-z]{8}|\d{8})_s\d{3}_t\d{3}    # TUH
        | (020[123]\d{4})\D                 # MODMA
    )[^/]*$""",
    re.VERBOSE,
)
# Such a file holds one person, whatever it is called.
RECORDING = re.compile(r"(?i)(\.(edf|bdf|gdf|set|vhdr|cnt|eea)|raw\.fif)$")
# The table made from the Bonn data names the piece, and then the recording that it was cut from.
PIECE = re.compile(r"X\d\d?\.(V1(\.\d+)?)")
LETTERED = re.compile(
    r"(?<![A-Za-z])(?:sub-([A-Za-z]+\d[A-Za-z\d]*)|[Ss]ubject[-_ ]?([A-Za-z])(?![A-Za-z\d]))"
)


class NamedPeople(NamedTuple):
    """The person of each name that has one."""

    people: dict[str, str]
    certainty: int


def words(text: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", text)]


def spells_person(text: str) -> bool:
    return any(map(KEYWORD.fullmatch, words(text)))


def column_certainty(name: object, distinct: int = LEAST_GUESSED) -> int:
    """How surely a column, an array or a variable of this name holds people."""
    joined = "".join(word for word in words(str(name)) if word not in PADDING)
    if PERSON_COLUMN.fullmatch(joined) or PERSON_WITHIN.search(" ".join(words(str(name)))):
        return SURE
    if ROLE_COLUMN.fullmatch(joined) and distinct > 3:
        return SURE
    return GUESS if NAME_COLUMN.fullmatch(joined) and distinct >= LEAST_GUESSED else NOBODY


def in_cells(cells: list[str], certainty: int) -> NamedPeople:
    """The people in the distinct cells of a column of ids, which may name their recordings."""
    pieces = {cell: piece[1] for cell in cells if (piece := PIECE.fullmatch(cell))}
    if pieces:
        return NamedPeople(pieces, GUESS)
    named = in_paths(cells)
    is_numbering = NOT_A_PERSON.fullmatch([*words(cells[0]), ""][0])
    if certainty == GUESS and not named.people and is_numbering:
        return named
    if named.certainty == SURE and len(named.people) == len(cells):
        # In a column of people, S1_07 may as well be site 1's seventh as a recording of S1.
        spelled = all(map(spells_person, cells))
        has_more = any(re.search(r"\d[-_ .]\d+$", cell) for cell in cells)
        is_merged = len(set(named.people.values())) < len(cells)
        if spelled or certainty != SURE or not (has_more and is_merged):
            return named
        certainty = GUESS
    return NamedPeople({cell: _plain(cell) for cell in cells}, certainty)


def by_pattern(pattern: re.Pattern[str], text: str) -> str | None:
    """The match nearest to the end of a path, so that an outer folder's number is not taken."""
    starts = [0, *(slash.start() for slash in re.finditer("/", text))]
    found = next(filter(None, (pattern.search(text[at:].lstrip("/")) for at in starts[::-1])), None)
    found = found or pattern.search(text)
    return _plain(found[1]) if found and found[1] else None


def all_by_pattern(pattern: re.Pattern[str], texts: Iterable[str]) -> NamedPeople:
    return NamedPeople({text: who for text in texts if (who := by_pattern(pattern, text))}, SURE)


def group_in(text: str) -> str:
    """Patients are often numbered apart from controls. The innermost mention counts."""
    for word in reversed(words(text)):
        if PATIENTS.fullmatch(word):
            return f"{word} "
        if CONTROLS.fullmatch(word):
            break
    return ""


def in_paths(paths: Iterable[str]) -> NamedPeople:
    """The people in the names of some files of one kind.

    Where the names leave doubt, each file that has a number is taken for a person of its own. That
    never joins two people, so a leak that it shows is one.
    """
    parts = _without_common_folders(paths)
    if not parts:
        return NamedPeople({}, NOBODY)
    people, before, by_letters = {}, defaultdict(set), set()
    tokens = {path: _numbers(part) for path, part in parts.items()}
    everywhere = set.intersection(*({t[:2] for t in own} for own in tokens.values()))
    for path, part in parts.items():
        spelled = [token for token in tokens[path] if KEYWORD.fullmatch(token[0])]
        short = [
            token
            for token in tokens[path]
            if _is_initial(*token[:2]) and (token[0] in ("s", "p") or token[:2] not in everywhere)
        ]
        known = KNOWN.search(part) or LETTERED.search(part)
        if known:
            people[path] = known[known.lastindex or 0]
        elif spelled:
            people[path] = group_in(part) + _plain(spelled[-1][1])
        elif short:
            letters, number, lead = short[0]
            # In the ADHD data, v10p is a patient's name and no recording of v10.
            mark = "p" if re.search(rf"{number}p(\.|$)", part) else ""
            people[path] = group_in(part) + _plain(letters + number) + mark
            before[people[path]].add(lead)
            by_letters.add(letters)
    numbered = [path for path in parts if {t[:2] for t in tokens[path]}.difference(everywhere)]
    enough = len(set(people.values())) >= LEAST_GUESSED or not by_letters.isdisjoint("sp")
    # anna_s1 and ben_s1 are two people's first sessions.
    is_clear = enough and len(by_letters) <= 4 and all(len(own) == 1 for own in before.values())
    if people and (is_clear or not by_letters) and len(people) * 4 >= len(numbered) * 3:
        return NamedPeople(people, SURE)
    if all(map(RECORDING.search, parts)):
        return NamedPeople(parts, GUESS)
    if len(numbered) < LEAST_GUESSED:
        return NamedPeople({}, NOBODY)
    return NamedPeople({path: parts[path] for path in numbered}, GUESS)


def _without_common_folders(paths: Iterable[str]) -> dict[str, str]:
    split = {path: re.split(r"[/\\]", path) for path in paths}
    levels = zip(*(parts[:-1] for parts in split.values()))
    common = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    return {path: "/".join(parts[common:]) for path, parts in split.items()}


def _numbers(name: str) -> list[tuple[str, str, tuple[str, ...]]]:
    """Each number that may be a person's, the word before it, and what else tells names apart."""
    found = []
    lead: list[str] = []
    tokens = words(re.sub(r"\.[A-Za-z]\w{0,6}$", "", name).replace("/", "/ x "))
    for word, token, following in zip(["", *tokens], tokens, [*tokens[1:], ""]):
        word = "" if word.isdigit() else word
        if token.isdigit() and not NOT_A_PERSON.fullmatch(word) and following != "hz":
            found.append((word, token, tuple(lead)))
            if len(token) < 5:
                lead.append(token)
        elif len(token) > 1 and not token.isdigit() and not NO_NAME.fullmatch(token):
            lead.append(token)
    return found


def _is_initial(letters: str, number: str) -> bool:
    """As in v10 or ADHD3. A longer number may hold the session too."""
    is_short = 0 < len(letters) <= 3 and letters not in UNCLEAR_LETTERS
    is_group = PATIENTS.fullmatch(letters) or CONTROLS.fullmatch(letters)
    return len(number) <= 3 and bool(is_group or (is_short and not STATES.fullmatch(letters)))


def _plain(name: str) -> str:
    """So that s01, 01 and 1.0 are one person, wherever each was read."""
    match = re.fullmatch(r"([A-Za-z]*)0*(\d+)(\.0)?", name.strip())
    return re.sub("^s$", "", match[1].lower()) + match[2] if match else name.strip()
