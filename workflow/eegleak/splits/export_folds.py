"""The job that draws a protocol's folds and exports them."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from eegleak.cohort.loading import Cohort
from eegleak.config.protocols import Options
from eegleak.core.design import ONE_PERSON, Design
from eegleak.core.errors import InputError, NotApplicable, listing
from eegleak.core.findings import Finding, finding
from eegleak.core.folds import Folds
from eegleak.core.results import Skipped
from eegleak.core.window_table import KEY
from eegleak.scoring.results import Evaluated, ProtocolSizes
from eegleak.splits.outside import own_folds
from eegleak.splits.protocols import make_folds

BESIDE_A_CLAIM = "with one person, a window split is given only beside a claim within that person"


def run(
    cohort: Cohort,
    protocol: str,
    options: Options,
    seed: int,
    exported: Path,
    masks: Path,
    own: Path | None = None,
) -> Evaluated:
    design, windows = cohort.design, cohort.windows
    described = windows[[*KEY, "onset", "duration"]]

    def skipped(reason: str) -> Evaluated:
        none = np.zeros((0, len(design)), dtype=bool)
        _export(described, Folds(none, none, design.group), "", exported, masks)
        return Evaluated(skipped=[Skipped(analysis=protocol, reason=reason)])

    if design.is_one_person and protocol not in ("own", "session_held_out"):
        return skipped(BESIDE_A_CLAIM if protocol == "random_window" else ONE_PERSON)
    try:
        folds = (
            own_folds(own, windows, design) if own else make_folds(design, protocol, options, seed)
        )
    except NotApplicable as reason:
        named = {"stimulus_held_out": design.stimulus, "site_held_out": design.site}
        if named.get(protocol) is not None:
            # Naming the column added this protocol, and is worth doing for its findings alone.
            return skipped(str(reason))
        raise InputError(
            f"protocols.{protocol}: {reason}. Give the data that column, or remove the protocol."
        ) from None
    for split, lacking in zip(*np.nonzero(folds.class_counts(design.y) == 0), strict=True):
        raise InputError(
            f"{own or f'protocols.{protocol}'}: split {split} has no window of the class "
            f"'{design.classes[lacking]}' in training, so no model could learn it. Remove the "
            "protocol, or the class with keep.classes."
        )

    labelled = described.assign(label=windows["label"])
    digest = hashlib.sha256(labelled.to_csv(lineterminator="\n").encode())
    digest.update(np.packbits([folds.train, folds.test]).tobytes())
    # The letter keeps a spreadsheet or read_csv from taking it for a number.
    folds_id = f"f{digest.hexdigest()[:15]}"
    _export(described, folds, folds_id, exported, masks)
    known = (np.isin(design.group[test], design.group[train]) for train, test in folds.rows())
    sizes = ProtocolSizes(
        protocol=protocol,
        splits=len(folds),
        train_windows=folds.train.sum(axis=1).mean(),
        test_windows=folds.test.sum(axis=1).mean(),
        test_share_of_known_people=sum(map(np.sum, known)) / folds.test.sum(),
        folds_id=folds_id,
    )
    asked_for = options["folds"] if protocol == "subject_held_out" else len(folds)
    return Evaluated(protocols=[sizes], findings=[*_findings(design, folds, protocol, asked_for)])


def _export(described: pd.DataFrame, folds: Folds, folds_id: str, path: Path, masks: Path) -> None:
    """One split at a time, since all together can be many times the cohort."""
    table = described.assign(role="train", folds_id=folds_id)
    table.insert(0, "split", 0)
    schema = pa.Schema.from_pandas(table, preserve_index=False)
    with pq.ParquetWriter(path, schema) as writer:
        for split, (train, test) in enumerate(zip(folds.train, folds.test, strict=True)):
            used = table.assign(split=split, role=np.where(test, "test", "train"))[train | test]
            writer.write_table(pa.Table.from_pandas(used, schema, preserve_index=False))
    np.savez_compressed(masks, folds_id=folds_id, **vars(folds))


def _findings(design: Design, folds: Folds, protocol: str, asked_for: int) -> Iterator[Finding]:
    if len(folds) != asked_for:
        aim = "to give that many folds every class" if design.values is None else "for more"
        yield finding(
            "fewer_folds",
            f"People are held out in {len(folds)} folds, not {asked_for}: there are too few of "
            f"them {aim}.",
        )
    if (unused := ~(folds.train | folds.test).any(axis=0)).any():
        people = [design.subjects[s] for s in np.unique(design.subject[unused])]
        message = (
            f"The protocol {protocol} uses none of {unused.sum():,} windows of {listing(people)}."
        )
        yield finding("unused_windows", message, people)
