"""Libraries that open files in compiled code, round Python's `open`. They get the real path."""

from __future__ import annotations

import functools
import os
import re
from types import ModuleType
from typing import Any, Callable

from eegleak.harness.inside import is_path, is_unseen, once_imported, unseen

Opening = Callable[[str, str], str]
NO_FILE = re.compile("://|^:memory:|^file:")
# For each module: a function, the place and name of its path, and what it does there. It reads
# (r), writes (w), or has a mode as its next argument, whose default follows the question mark.
_KERAS = ["Model.save 1 filepath w", "Model.save_weights 1 filepath w"]
OPENERS = {
    "h5py": ["File.__init__ 1 name ?r"],
    "tables.file": ["open_file 0 filename ?r"],
    "sqlite3": ["connect 0 database ?a"],
    "pyarrow": ["memory_map 0 path ?r", "input_stream 0 source r", "output_stream 0 source w"],
    "pyarrow.csv": ["read_csv 0 input_file r", "write_csv 1 output_file w"],
    "pyarrow.dataset": ["dataset 0 source r", "write_dataset 1 base_dir w"],
    "pyarrow.feather": ["read_table 0 source r", "write_feather 1 dest w"],
    "pyarrow.ipc": ["open_file 0 source r", "new_file 0 sink w", "new_stream 0 sink w"],
    "pyarrow.parquet": [
        "read_table 0 source r",
        "ParquetFile.__init__ 1 source r",
        "ParquetWriter.__init__ 1 where w",
        "write_to_dataset 1 root_path w",
    ],
    "polars": [
        *(f"{verb}_{kind} 0 source r" for verb in ("read", "scan") for kind in ("csv", "parquet")),
        *(f"DataFrame.write_{kind} 1 file w" for kind in ("csv", "parquet")),
    ],
    "pyedflib": ["EdfReader.__init__ 1 file_name r", "EdfWriter.__init__ 1 file_name w"],
    "cv2": ["imread 0 filename r", "imwrite 0 filename w"],
    "torch.serialization": ["save 1 f w"],
    "torch.jit": ["load 0 f r", "save 1 f w", "RecursiveScriptModule.save 1 f w"],
    "safetensors.torch": ["load_file 0 filename r", "save_file 1 filename w"],
    "xgboost": ["Booster.load_model 1 fname r", "Booster.save_model 1 fname w"],
    "lightgbm": ["Booster.save_model 1 filename w"],
    "catboost": ["CatBoost.load_model 1 fname r", "CatBoost.save_model 1 fname w"],
    "keras": [*_KERAS, "Model.export 1 filepath w", "models.load_model 0 filepath r"],
    "tf_keras": _KERAS,
    "tensorflow.python.ops.summary_ops_v2": ["create_file_writer_v2 0 logdir w"],
    "tensorflow.python.lib.io.file_io": [
        "FileIO.__init__ 1 name ?r",
        *(f"{name}_v2 0 path r" for name in ("file_exists", "is_directory", "list_directory")),
        "recursive_create_dir_v2 0 path w",
    ],
}


def on_native_open(opening: Opening) -> None:
    """`opening(path, mode)` gives the path to use. The mode is r, w, or a if content is kept."""
    for name, openers in OPENERS.items():
        once_imported(name, functools.partial(_redirect_all, opening, openers))
    once_imported("pandas", functools.partial(_in_pandas, opening))


def _in_pandas(opening: Opening, pandas: ModuleType) -> None:
    """The script's own interpreter may have one from before 1.2, which opened files in C."""
    if pandas.__version__.startswith(("0.", "1.0.", "1.1.")):
        _redirect_all(opening, ["read_csv 0 filepath_or_buffer r"], pandas)


def _redirect_all(opening: Opening, openers: list[str], module: ModuleType) -> None:
    for opener in openers:
        dotted, position, keyword, use = opener.split()
        *owners, name = dotted.split(".")
        owner: Any = module
        for inner in owners:
            owner = getattr(owner, inner, None)
        if owner is not None and hasattr(owner, name):  # versions differ
            function = getattr(owner, name)
            setattr(owner, name, _redirected(opening, function, int(position), keyword, use))


def _redirected(opening: Opening, function: Any, position: int, keyword: str, use: str) -> Any:
    @functools.wraps(function)
    def redirected(*args: Any, **options: Any) -> Any:
        path: Any = args[position] if len(args) > position else options.get(keyword)
        if is_unseen() or not is_path(path) or NO_FILE.search(os.fsdecode(path)):
            return function(*args, **options)
        mode = use
        if use[0] == "?":
            given = args[position + 1] if len(args) > position + 1 else options.get("mode")
            mode = given if isinstance(given, str) else use[1:]
        mode = "r" if mode in ("r", "rb") else "w" if mode in ("w", "wb") else "a"
        with unseen():
            real = opening(os.fsdecode(path), mode)
            if len(args) > position:
                return function(*args[:position], real, *args[position + 1 :], **options)
            return function(*args, **{**options, keyword: real})

    return redirected
