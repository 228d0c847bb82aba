"""However a table is saved, the reader returns its cells or raises an InputError."""

import csv
import unicodedata
from contextlib import suppress
from pathlib import Path

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from eegleak.core.errors import InputError
from eegleak.tables.spreadsheets import read_sheet

seeded = settings(
    max_examples=80,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
HEADER = ["subject", "label", "x"]
printable = st.characters(categories=["L", "N", "P", "S"]) | st.sampled_from(" ,;|\"'")
names = st.sampled_from(["007", "NA", "1e3", "null", "=1+1", "#1", "1.0"]) | st.text(
    printable, min_size=1, max_size=8
).filter(str.strip)
numbers = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(10**7), 10**7).map(
    lambda thousandths: thousandths / 1000
)
rows = st.lists(st.tuples(names, names, st.none() | numbers), min_size=1, max_size=6)
dialects = st.fixed_dictionaries(
    {
        "delimiter": st.sampled_from(",;\t|"),
        "lineterminator": st.sampled_from(["\n", "\r\n", "\r"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    }
)


def save(rows, dialect, decimal=".", encoding="utf-8", above=()):
    with Path("table.csv").open("w", encoding=encoding, newline="") as file:
        cells = [[*ids, "" if x is None else repr(x).replace(".", decimal)] for *ids, x in rows]
        csv.writer(file, **dialect).writerows([*above, HEADER, *cells])
    return Path("table.csv")


@seeded
@given(
    rows,
    dialects,
    st.sampled_from(".,"),
    st.sampled_from(["utf-8", "utf-8-sig"]),
    st.sampled_from([[], [["Exported on Monday"], []]]),
)
def test_every_cell_comes_back_as_it_was_saved(rows, dialect, decimal, encoding, above):
    sheet = read_sheet(save(rows, dialect, decimal, encoding, above), HEADER[:2])
    *ids, values = zip(*rows, strict=True)
    for column, typed in zip(HEADER, ids, strict=False):
        assert list(sheet.text(column)) == [unicodedata.normalize("NFC", t.strip()) for t in typed]
    values = np.array(values, dtype=float)
    np.testing.assert_array_equal(sheet.numbers(["x"], decimal)["x"], values)
    try:
        guessed = sheet.numbers(["x"])["x"]
    except InputError as error:
        assert "a fraction or thousands" in str(error)
    else:
        np.testing.assert_array_equal(guessed, values)


@seeded
@given(rows, dialects, st.integers(0, 200), st.integers(0, 200), st.binary(max_size=4))
def test_a_damaged_file_raises_nothing_but_an_input_error(rows, dialect, start, length, noise):
    path = save(rows, dialect)
    whole = path.read_bytes()
    start %= len(whole)
    path.write_bytes(whole[:start] + noise + whole[start + length :])
    with suppress(InputError):
        sheet = read_sheet(path, HEADER)
        assert sheet.text("subject").notna().all()
        assert not np.isinf(sheet.numbers(["x"])["x"]).any()
