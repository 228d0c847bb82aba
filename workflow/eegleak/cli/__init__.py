"""The `eegleak` command, one module for each of its subcommands."""
