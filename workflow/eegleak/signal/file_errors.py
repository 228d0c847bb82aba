"""Why a file cannot be read, in words that say what to do about it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from eegleak.core import limits
from eegleak.core.errors import InputError

COPY_AGAIN = "Copy it again from its source, in binary mode."
PLACEHOLDERS = (b"version https://git-lfs", b"/annex/objects/", b"../")


def check_file(path: Path) -> None:
    if not path.exists():
        raise InputError(f"{path}: there is no such file. Restore it, or correct the path.")
    if path.is_dir():
        return
    size = path.stat().st_size
    if not size:
        raise InputError(f"{path}: the file is empty. Fetch or copy it again from its source.")
    if size < 1000 and path.read_bytes().startswith(PLACEHOLDERS):
        raise InputError(
            f"{path}: this only points to the recording. Fetch the data set's files, with "
            "`datalad get` or `git lfs pull`."
        )
    if size > limits.LARGEST_RECORDING_BYTES:
        raise InputError(
            f"{path}: a recording may have up to {limits.LARGEST_RECORDING_BYTES / 1e9:g} GB. "
            "Cut it into several files, or lower its sampling rate."
        )


@contextmanager
def as_input_error(path: Path | str, encoding: str = "utf-8") -> Iterator[None]:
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
    absent = error.name if isinstance(error, ModuleNotFoundError) else None
    if package := cause.partition("pip install ")[2].partition(" ")[0] or absent:
        return f"MNE needs the package {package} for this format. Install it: pip install {package}"
    if isinstance(error, PermissionError):
        return f"{error.filename} may not be read. Change its permissions."
    if isinstance(error, FileNotFoundError):
        return f"a file that belongs to it is missing ({cause[:300]}). Put it beside this one."
    return (
        f"MNE cannot read it ({cause[:200]}). If the program that wrote it still opens it, export "
        "it from there as EDF, or set dataset.reader. If not, the file is damaged: replace it."
    )
