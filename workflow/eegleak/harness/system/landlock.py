"""Have Linux refuse every change to files outside some folders.

See https://docs.kernel.org/userspace-api/landlock.html. It needs no privileges.
"""

from __future__ import annotations

import ctypes
import os
import struct
import sys
from pathlib import Path

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
ASK_VERSION, PATH_BENEATH, SET_NO_NEW_PRIVS = 1, 1, 38
WRITE, REMOVE_OR_MAKE, MOVE, TRUNCATE = 1 << 1, 0b1_1111_1111 << 4, 1 << 13, 1 << 14
GUARDS_MOVES, GUARDS_TRUNCATION = 2, 3  # versions, which came with Linux 5.19 and 6.2
DEVICES = ("null", "zero", "full", "tty", "ptmx", "pts")
GPUS = ("nvidia*", "dri", "kfd", "dxg", "accel*")


def _call(number: int, *args: int | bytes | None) -> int:
    words = [ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in (number, *args)]
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), "Landlock")
    return result


def version() -> int:
    """0 where there is no Landlock."""
    try:
        return _call(CREATE_RULESET, None, 0, ASK_VERSION) if sys.platform == "linux" else 0
    except OSError:
        return 0


def confine_thread(folders: list[Path]) -> None:
    """For good, and with every process that this thread starts."""
    writing = WRITE | (TRUNCATE if version() >= GUARDS_TRUNCATION else 0)
    changing = writing | REMOVE_OR_MAKE | (MOVE if version() >= GUARDS_MOVES else 0)
    rights = {Path("/dev", name): writing for name in DEVICES}
    if gpus := [path for name in GPUS for path in Path("/dev").glob(name)]:
        rights.update(dict.fromkeys([*gpus, Path("/proc")], writing))  # CUDA names threads there
    # Processes share locks and memory in /dev/shm.
    rights.update(dict.fromkeys([*folders, Path("/dev/shm")], changing))
    rules = _call(CREATE_RULESET, struct.pack("=Q", changing), 8, 0)
    try:
        for path in filter(Path.exists, rights):
            opened = os.open(path, os.O_PATH)
            _call(ADD_RULE, rules, PATH_BENEATH, struct.pack("=Qi", rights[path], opened), 0)
            os.close(opened)
        ctypes.CDLL(None).prctl(*map(ctypes.c_ulong, (SET_NO_NEW_PRIVS, 1, 0, 0, 0)))
        _call(RESTRICT_SELF, rules, 0)
    finally:
        os.close(rules)
