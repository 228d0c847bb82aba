# Run `snakemake` here, or `eegleak run` anywhere. The workflow itself is workflow/Snakefile.


include: "workflow/Snakefile"


# Snakemake takes no default target from an included file.
rule default:
    input:
        rules.all.input,
