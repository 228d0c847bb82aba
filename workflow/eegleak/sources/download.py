"""The job that fetches one file of EEGMAT."""

from pathlib import Path

import pooch
import requests

from eegleak.core.errors import InputError
from eegleak.sources import eegmat
from eegleak.sources.checksums import CHECKSUM_LIST, listed_checksums

RETRIES = 2
TIMEOUT_SECONDS = 30


def run(url: str, file: Path, checksums: Path | None = None) -> None:
    """Fetch the list of checksums against its pinned digest, or a recording against that list."""
    known = listed_checksums(checksums) if checksums else {}
    store = pooch.create(
        path=file.parent,
        base_url=url.rstrip("/") + "/",
        registry={CHECKSUM_LIST: eegmat.CHECKSUM_LIST_SHA256, **known},
        retry_if_failed=RETRIES,
    )
    address = store.get_url(file.name)
    local_copy = (
        "To use a local copy, download EEGMAT 1.0.0 on another machine and set dataset.path to "
        "the folder with its EDF files."
    )
    try:
        store.fetch(file.name, downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS))
    except requests.HTTPError as error:
        raise InputError(f"{address}: the server refused ({error}). {local_copy}") from None
    except requests.RequestException:
        raise InputError(
            f"{address} cannot be reached. Check the connection and run again. {local_copy}"
        ) from None
    except ValueError:
        raise InputError(
            f"{address} arrived damaged {RETRIES + 1} times: its checksum is wrong. "
            f"Check dataset.url and run again. {local_copy}"
        ) from None
