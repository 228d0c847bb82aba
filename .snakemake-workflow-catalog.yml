# For the Snakemake workflow catalogue. config/README.md describes the settings.
usage:
  mandatory-flags:
    desc: >-
      Install the eegleak package beside Snakemake first. Jobs then share warm worker processes,
      and need no environment of their own.
    flags: --force-use-threads
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: true
