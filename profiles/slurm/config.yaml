# snakemake --profile profiles/slurm --configfile my.yaml. docs/cluster.md explains these.
executor: slurm
jobs: 100
# Memory and time double on each retry.
retries: 2
latency-wait: 60

# Jobs of a few seconds go to the queue in groups. Each group runs its members side by side.
group-components:
  - simulate=16
  - subjects=8
  - draws=5
  - permutations=4
# A group is never wider than this many cores; further members wait their turn within it.
cores: 4

# default-resources:
#   slurm_partition: short
#   slurm_account: mylab
