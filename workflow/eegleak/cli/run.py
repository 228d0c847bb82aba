"""`eegleak run`: Snakemake, with the flags that most people want."""

import re
from pathlib import Path


def run(flags: list[str]) -> int:
    from eegleak.config.loading import read_config
    from eegleak.runner.launch import run_snakemake

    is_verbose = "--verbose" in flags
    flags, added = [flag for flag in flags if flag != "--verbose"], []
    if flags and not flags[0].startswith("-") and flags[0] != "validate":
        config, *flags = flags
        read_config(Path(config))  # Snakemake's own message for broken YAML names no line
        added += ["--configfile", config]
    if not any(re.match(r"-[a-zA-Z]*[cj](\d*|all)$|--(cores|jobs|profile)\b", f) for f in flags):
        added += ["--cores", "all"]
    end = flags.index("--") if "--" in flags else len(flags)
    run_snakemake([*flags[:end], *added, *flags[end:]], is_verbose)
    return 0
