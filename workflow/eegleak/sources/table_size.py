"""How large a table is once it is read, from its header. Its size on disk says little of that."""

from contextlib import suppress
from pathlib import Path

from eegleak.core import limits

BASE_MB = 800
BYTES_A_CELL = 50
BYTES_A_ROW = 1000
TIMES_THE_FILE = 12
SAMPLED_BYTES = 2**20


def parquet_shape(file: Path) -> tuple[int, int] | None:
    """Rows and columns. None for another format, or a damaged file, which its reader reports."""
    with suppress(OSError, ValueError):
        if file.suffix.lower() == ".parquet":
            import pyarrow.parquet as pq  # slow, and the rules import this module for every source

            header = pq.read_metadata(file)
            return header.num_rows, header.num_columns
    return None


def import_mb(file: Path) -> int:
    """The memory that reading the table takes at most."""
    size = file.stat().st_size if file.is_file() else 0
    rows, columns = parquet_shape(file) or (0, 0)
    cells = min(rows * columns, 2 * limits.MOST_VALUES)  # more are refused unread
    if size and file.suffix.lower() not in (".parquet", ".xlsx"):
        with file.open("rb") as text:
            start = text.read(SAMPLED_BYTES)
        rows = start.count(b"\n") * size // len(start)
        cells = max(map(start.count, b",;\t|")) * size // len(start)
    needed = cells * BYTES_A_CELL + min(rows, limits.MOST_WINDOWS) * BYTES_A_ROW
    return int(BASE_MB + max(needed, TIMES_THE_FILE * size) / 1e6)
