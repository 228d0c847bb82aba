"""A file as its format's reader gives it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import mne

from eegleak.core.errors import InputError
from eegleak.core.spreadsheets import Sheet
from eegleak.signal.events import Event


@dataclass
class Opened:
    """`types` has MNE's type of each channel, and `notes` the codes and texts of findings.

    `rates` has the samples a record of an EDF file's channels. `table` holds the cells of a file of
    text. `cropped` is how many seconds a reader of the user's cut from the start of the file.
    """

    path: Path
    data: mne.io.BaseRaw | mne.BaseEpochs
    events: list[Event] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)
    rates: dict[str, int] = field(default_factory=dict)
    table: Sheet | None = None
    cropped: float = 0.0
    types: dict[str, str] = field(init=False)
    bads: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.types = dict(zip(self.data.ch_names, self.data.get_channel_types(), strict=True))
        self.bads = list(self.data.info["bads"])

    @property
    def seconds(self) -> float:
        """The length of a continuous recording."""
        return float(self.data.n_times / self.data.info["sfreq"])


@contextmanager
def as_input_error(path: Path, encoding: str = "utf-8") -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # MNE's readers raise every kind
        raise InputError(f"{path}: {_explain(error, encoding)}") from None


def _explain(error: Exception, encoding: str) -> str:
    cause = " ".join(str(error).split()) or type(error).__name__
    if isinstance(error, UnicodeError) or isinstance(error.__cause__, UnicodeError):
        return (
            f"its annotations are not {encoding} text. Set dataset.encoding, most likely to "
            f"{'utf-16' if 'byte 0xff in position 0' in cause else 'latin-1'}."
        )
    if package := missing_package(error):
        return f"MNE needs the package {package} for this format. Install it: pip install {package}"
    if isinstance(error, PermissionError):
        return f"{error.filename} may not be read. Change its permissions."
    if isinstance(error, FileNotFoundError):
        return f"a file that belongs to it is missing ({cause[:300]}). Put it beside this one."
    return (
        f"MNE cannot read it ({cause[:200]}). If the program that wrote it still opens it, export "
        "it from there as EDF, or set dataset.reader. If not, the file is damaged: replace it."
    )


def missing_package(error: Exception) -> str | None:
    if "pip install " in str(error):
        return str(error).partition("pip install ")[2].split()[0]
    return error.name if isinstance(error, ModuleNotFoundError) else None
