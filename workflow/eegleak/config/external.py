"""The settings under `external`: those of a data set, and a few that tie it to the training one."""

import re
from collections.abc import Mapping
from typing import Any, get_args

from pydantic import Field

from eegleak.config.cleaning import ChannelPolicy
from eegleak.config.datasets import Bids, Dataset, Eegmat, Keep, Recordings, Simulated, Table
from eegleak.config.section import Section, Text


class Ties(Section):
    """`keep` takes the external cohort's own names. The others replace the top-level keys."""

    rename_classes: dict[Text, Text] = {}
    """A map from this cohort's names of the classes to those of `dataset`. Several may go to one
    class."""
    rename_channels: dict[Text, Text] = {}
    """A map from a channel's name in this cohort's files to its site."""
    bad_channels: ChannelPolicy | None = None
    """`error`, `interpolate` or `skip_file`. By default it is the top-level key, with `error` in
    place of `common`."""
    keep: Keep = Field(default_factory=Keep)
    """The `subjects` and `classes` to use, by this cohort's own names."""


class ExternalSimulated(Ties, Simulated):
    pass


class ExternalEegmat(Ties, Eegmat):
    pass


class ExternalRecordings(Ties, Recordings):
    pass


class ExternalBids(Ties, Bids):
    pass


class ExternalTable(Ties, Table):
    pass


External = ExternalSimulated | ExternalEegmat | ExternalRecordings | ExternalBids | ExternalTable
PLAIN = dict(zip(get_args(External), get_args(Dataset), strict=True))
DATASET_KEY = "|".join(sorted({key for kind in PLAIN.values() for key in kind.model_fields}))


def as_dataset(external: External) -> Dataset:
    """What the jobs that read a data set take."""
    return PLAIN[type(external)](**external.model_dump(exclude=set(Ties.model_fields)))


def with_defaults(given: Mapping[str, Any]) -> Mapping[str, Any]:
    """A whole config, with what `external` takes from `dataset`.

    Without a `kind` it is laid out like `dataset`, and takes all but the path. With one, it takes
    only what must be the same in both: the label's type, and the span around an event.
    """
    dataset, external = given.get("dataset"), given.get("external")
    if not (isinstance(dataset, Mapping) and isinstance(external, Mapping)):
        return given
    if "kind" in external:
        has_events = external.get("events") or external.get("event_column")
        shared = ["label_type", *(["epoch"] if has_events else [])]
        taken = {key: dataset[key] for key in shared if key in dataset}
    else:
        taken = {key: value for key, value in dataset.items() if key != "path"}
        taken["rename_channels"] = given.get("rename_channels", {})
    return {**given, "external": {**taken, **external}}


def in_external_terms(message: str) -> str:
    """Both cohorts are read by the same code, whose messages name the training cohort's keys."""
    message = re.sub(rf"(?<![\w./\\-])dataset\.(?=({DATASET_KEY})\b)", "external.", message)
    own = r"(?<![\w./\\-])(?=keep\.(subjects|classes)\b|(bad|rename)_channels\b|rename_classes\b)"
    return re.sub(own, "external.", message)


def about_external(error: object) -> str:
    message = in_external_terms(str(error))
    return message if message.startswith("external.") else f"external: {message}"
