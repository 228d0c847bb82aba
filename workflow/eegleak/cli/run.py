"""`eegleak run`: Snakemake, with the flags that most people want."""

import re
from pathlib import Path


def run(flags: list[str]) -> int:
    from eegleak.config.loading import read_config

    added = ["--snakefile", str(_snakefile())]
    if flags and not flags[0].startswith("-") and flags[0] != "validate":
        config, *flags = flags
        read_config(Path(config))  # Snakemake's own message for broken YAML names no line
        added += ["--configfile", config]
    if not any(re.match(r"-[a-zA-Z]*[cj](\d*|all)$|--(cores|jobs|profile)\b", f) for f in flags):
        added += ["--cores", "all"]

    from snakemake import cli

    from eegleak.runner import lifecycle

    if not lifecycle.only_looks(flags) and not any(re.match("-q|--quiet", f) for f in flags):
        added += ["--quiet", "rules", "host"]
    try:
        cli.main([*flags, *added])
    except SystemExit as stop:
        if stop.code:
            raise
    if not lifecycle.only_looks(flags):
        lifecycle.print_result_once()
    return 0


def _snakefile() -> Path:
    """In the installed package, or else at the root of the checkout that it is run from."""
    package = Path(__file__).parents[1]
    bundled = package / "bundle" / "Snakefile"
    return bundled if bundled.is_file() else package.parents[1] / "Snakefile"
