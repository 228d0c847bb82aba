"""The files that move with a recording, and the headers among them that name the others."""

import re
from collections.abc import Callable
from pathlib import Path

from eegleak.core.errors import NotApplicable
from eegleak.sources.parts import data_files, named_files
from eegleak.sources.recording import Recording

TEXT_HEADERS = (".vhdr", ".vmrk", ".ahdr", ".amrk", ".lay")
# A folder for each version of a recording (its own, then each derivative's), and a name's ending.
Role = tuple[str, str]


class Companions:
    """`files` has what belongs to a recording alone. `place` says where such a file would lie."""

    def __init__(
        self, recording: Recording, root: Path, listing: Callable[[Path], list[Path]]
    ) -> None:
        self.path = path = Path(recording.path).absolute()
        if path.suffix.lower() == ".fif" and data_files(path):
            raise NotApplicable(
                f"{path.name} continues in further files, which it names inside. Save each "
                "recording as one file"
            )
        is_bids = recording.sidecars is not None
        self.stem = path.name.rsplit("_eeg.", 1)[0] if is_bids else path.stem
        self.folders = {"": path.parent}
        if is_bids:
            derived = root / "derivatives"
            own = path.parent.relative_to(root)
            self.folders |= {str(top): top / own for top in [derived, *listing(derived)]}
        # In BIDS, a further entity such as run-2 makes it another recording's file.
        ending = re.compile(r"(_(desc|proc|space)-[^_]+)*_[^_-]+" if is_bids else r"\.[^.]+")
        self.files: dict[Role, Path] = {
            (version, file.name.removeprefix(self.stem)): file
            for version, folder in self.folders.items()
            for file in listing(folder)
            if file.name.startswith(self.stem) and ending.fullmatch(file.name[len(self.stem) :])
        }
        self.files["", path.name.removeprefix(self.stem)] = path
        for file in named_files(path).values():
            if file.is_file():
                self.files["", path.name[len(self.stem) :].rpartition(".")[0] + file.suffix] = file

    def place(self, role: Role) -> Path:
        return self.files.get(role) or self.folders[role[0]] / (self.stem + role[1])


def write_header(source: Path, target: Path, beside: list[Path]) -> bool:
    """Write a header so that it names the files `beside` it. False if this is no such header."""
    names = {file.suffix.lower(): file.name for file in beside if file.parent == target.parent}
    if source.suffix.lower() in TEXT_HEADERS:

        def renamed(line: re.Match[str]) -> str:
            return line[1] + names.get(Path(line[2]).suffix.lower(), line[2])

        text = source.read_bytes().decode("utf-8", "surrogateescape")
        text = re.sub(r"(?m)^((?:DataFile|MarkerFile|File) *= *)([^\r\n]*\S)", renamed, text)
        target.write_bytes(text.encode("utf-8", "surrogateescape"))
        return True
    if source.suffix.lower() == ".set" and ".fdt" in names and source.name != target.name:
        _eeglab(source, target, names[".fdt"])
        return True
    return False


def _eeglab(source: Path, target: Path, samples: str) -> None:
    from scipy.io import loadmat, savemat

    try:
        content = {k: v for k, v in loadmat(source).items() if not k.startswith("__")}
    except NotImplementedError:
        raise NotApplicable(
            f"{source.name} is a MATLAB 7.3 file that names its .fdt inside. Save the recordings "
            "with their samples in the .set, or in MATLAB's version 7"
        ) from None
    fields = content["EEG"][0, 0] if "EEG" in content else content
    present = content["EEG"].dtype.names if "EEG" in content else content
    if fields["data"].dtype.kind == "U":
        for name, value in (("data", samples), ("datfile", samples), ("filename", target.name)):
            if name in present:
                fields[name] = value
    savemat(target, content, appendmat=False, long_field_names=True)
