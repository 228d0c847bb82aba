"""The job that draws a protocol's folds and exports them."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design
from eegleak.core.errors import InputError, NotApplicable, listing
from eegleak.core.files import Json
from eegleak.core.findings import finding
from eegleak.core.folds import Folds
from eegleak.core.window_table import KEY
from eegleak.evaluation.outside import own_folds
from eegleak.evaluation.protocols import make_folds


def run(
    cohort: Cohort,
    protocol: str,
    options: Json,
    seed: int,
    exported: Path,
    masks: Path,
    own: Path | None = None,
) -> Json:
    design, windows = cohort.design, cohort.windows
    try:
        folds = (
            own_folds(own, windows, design) if own else make_folds(design, protocol, options, seed)
        )
    except NotApplicable as reason:
        named = {"stimulus_held_out": design.stimulus, "site_held_out": design.site}
        if named.get(protocol) is not None:
            # Naming the column added this protocol, and is worth doing for its findings alone.
            _export_none(design, windows, exported, masks)
            return {"skipped": [{"analysis": protocol, "reason": str(reason)}]}
        raise InputError(
            f"protocols.{protocol}: {reason}. Give the data that column, or remove the protocol."
        ) from None
    for split, lacking in zip(*np.nonzero(folds.class_counts(design.y) == 0), strict=True):
        raise InputError(
            f"{own or f'protocols.{protocol}'}: split {split} has no window of the class "
            f"'{design.classes[lacking]}' in training, so no model could learn it. Remove the "
            "protocol, or the class with keep.classes."
        )

    described = windows[[*KEY, "onset", "duration"]]
    digest = hashlib.sha256(
        described.assign(label=windows["label"]).to_csv(lineterminator="\n").encode()
    )
    digest.update(np.packbits([folds.train, folds.test]).tobytes())
    # The letter keeps a spreadsheet or read_csv from taking it for a number.
    folds_id = f"f{digest.hexdigest()[:15]}"
    _export(described, folds, folds_id, exported)
    np.savez_compressed(masks, folds_id=folds_id, **vars(folds))
    entry = _describe(design, folds, protocol, options) | {"folds_id": folds_id}
    return {"findings": entry.pop("findings"), "protocols": [entry]}


def _export_none(design: Design, windows: pd.DataFrame, exported: Path, masks: Path) -> None:
    none = np.zeros((0, len(design)), dtype=bool)
    windows[:0][[*KEY, "onset", "duration"]].assign(split=0, role="", folds_id="").to_parquet(
        exported
    )
    np.savez_compressed(masks, folds_id="", **vars(Folds(none, none, design.group)))


def _export(described: pd.DataFrame, folds: Folds, folds_id: str, path: Path) -> None:
    def part(split: int) -> pa.Table:
        roles = np.where(folds.test[split], "test", "train")
        table = described.assign(role=roles, folds_id=folds_id)
        table.insert(0, "split", split)
        used = table[folds.train[split] | folds.test[split]]
        return pa.Table.from_pandas(used, preserve_index=False)

    with pq.ParquetWriter(path, part(0).schema) as writer:
        for split in range(len(folds)):
            writer.write_table(part(split))


def _describe(design: Design, folds: Folds, protocol: str, options: Json) -> Json:
    known = sum(
        int(np.isin(design.group[test], design.group[train]).sum()) for train, test in folds.rows()
    )
    findings = []
    if protocol == "subject_held_out" and len(folds) != options["folds"]:
        aim = "to give that many folds every class" if design.values is None else "for more"
        message = (
            f"People are held out in {len(folds)} folds, not {options['folds']}: there are too "
            f"few of them {aim}."
        )
        findings.append(finding("fewer_folds", message))
    unused = ~(folds.train | folds.test).any(axis=0)
    if unused.any():
        people = [design.subjects[s] for s in np.unique(design.subject[unused])]
        message = (
            f"The protocol {protocol} uses none of {unused.sum():,} windows of {listing(people)}."
        )
        findings.append(finding("unused_windows", message, people))
    return {
        "protocol": protocol,
        "splits": len(folds),
        "train_windows": folds.train.sum(axis=1).mean(),
        "test_windows": folds.test.sum(axis=1).mean(),
        "test_share_of_known_people": known / folds.test.sum(),
        "findings": findings,
    }
