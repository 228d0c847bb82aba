# Snakemake loads this by itself.

# Rules hand their work to warm processes, so a new Snakemake for each job would only add seconds.
force-use-threads: true
# The default solver takes longer to choose a job than most jobs take to run.
scheduler: greedy
# After a crash, the same command resumes. eegleak has its own lock, which ends with its process.
rerun-incomplete: true
nolock: true
# The jobs' own records cover settings, code and the set of inputs, wherever the results have been.
rerun-triggers: mtime
# On one machine, every job would take the same GPU. On a cluster this is the limit for each job.
resources:
  - gpu=1
set-resource-scopes:
  - gpu=local
