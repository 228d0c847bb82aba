# Run `snakemake` here, or `eegleak run` anywhere. The workflow itself is workflow/Snakefile.


include: "workflow/Snakefile"


RUN.call.keep_default_target("all")
