"""A starting config for one table of features or samples."""

from pathlib import Path

from eegleak.cli.starter.draft import (
    Draft,
    few_valued,
    names,
    note_numeric_label,
    offer_quantities,
    quantities,
    quoted,
)
from eegleak.core.spreadsheets import read_sheet
from eegleak.sources.sample_columns import why_samples


def draft(file: Path) -> Draft:
    sheet = read_sheet(file)
    drafted, counts = Draft("table", file, has_signal=False), sheet.cells.nunique()
    text = [column for column in sheet.cells if not sheet.is_numeric(column)]
    repeating = counts[(counts > 1) & (counts <= len(sheet.cells) / 3)].sort_values(kind="stable")
    ids = list(dict.fromkeys([*text, *repeating.index]))
    for key, candidates in (("subject", ids), ("label", few_valued(sheet))):
        if column := sheet.find(key):
            drafted.lines.append(f"{key}: {quoted(column)}")
        else:
            drafted.ask(key, candidates)
    person = sheet.find("subject")
    if label := sheet.find("label"):
        note_numeric_label(drafted, sheet, label)
    else:
        repeated = [name for name in repeating.index[:20] if name != person]
        offer_quantities(drafted, "label", quantities(sheet, repeated))
    if why := why_samples(sheet, counts[person] if person else 1):
        drafted.has_signal = True
        drafted.ask_in_words("sampling_rate", f"The rows look like samples of a signal: {why}.")
        drafted.lines.append("# unit: uV")
    drafted.lines.append("# subject_pattern: '_(S\\d+)_'   # if the id is only part of that column")
    named = [person, sheet.find("label")]
    for key in ("recording", "session", "site", "trial", "family", "stimulus", "time"):
        named.append(column := sheet.find("onset" if key == "time" else key))
        drafted.lines.append(f"{key}: {quoted(column)}" if column else f"# {key}: a column")
    other = "channel" if why else "feature"
    ignored = names(column for column in text if column not in named)
    drafted.lines += [
        "# time: row   # if the rows are in time order",
        f"# ignore: [{ignored}]   # every column not named here is a {other}",
    ]
    return drafted
