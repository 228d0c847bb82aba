#!/usr/bin/env bash
# Run the workflow on a one-node Slurm of its own, on loopback, and compare with a local run.
# It needs Debian's slurmctld, slurmd, slurm-client and munge, and pip install ".[cluster]".
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
chmod 755 "$work"
daemons=()
trap 'kill "${daemons[@]}" 2>/dev/null; wait; echo "Logs are in $work"' EXIT

export SLURM_CONF=$work/slurm.conf
mkdir "$work"/{state,spool,bin}
# The executor clears SLURM_* inside a job, and srun must still find this cluster.
printf '#!/bin/sh\nSLURM_CONF=%s exec %s "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$work/bin/srun"
chmod +x "$work/bin/srun"
PATH=$work/bin:$PATH
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
MinJobAge=600
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000
PartitionName=main Nodes=node Default=YES State=UP
CONF
head -c 1024 /dev/urandom >"$work/munge.key"
chmod 600 "$work/munge.key"
munged --foreground --force --key-file "$work/munge.key" --socket "$work/munge.socket" \
    --pid-file "$work/munge.pid" --seed-file "$work/munge.seed" 2>"$work/munge.log" &
daemons+=($!)
sleep 2
slurmctld -D 2>"$work/slurmctld.log" &
daemons+=($!)
slurmd -D -N node 2>"$work/slurmd.log" &
daemons+=($!)
timeout 60 bash -c 'until sinfo --noheader 2>/dev/null | grep -q idle; do sleep 1; done'

cat >"$work/config.yaml" <<CONF
name: t
dataset: {kind: simulated, subjects: 4, seconds: 24, channels: 3}
classifiers: [logistic, boosting]
analyses: [verdict, nulls]
protocols: {random_window: {splits: 2}, subject_held_out: {folds: 2}}
repeats: 2
CONF
run=(snakemake --snakefile "$root/Snakefile" --configfile "$work/config.yaml")
"${run[@]}" --directory "$work/cluster" --profile "$root/profiles/slurm" \
    --slurm-status-command squeue --slurm-no-account --slurm-init-seconds-before-status-checks 5
# The records that the node wrote must satisfy the login node.
"${run[@]}" --directory "$work/cluster" --dry-run 2>&1 | grep "Nothing to be done"
"${run[@]}" --directory "$work/local" --cores 2 --quiet all
for file in summary.json scores.tsv report.html; do
    cmp "$work"/{cluster,local}/results/t/$file
done
echo "Slurm ran $(squeue --noheader --states=all | wc -l) jobs, and the results equal the local run's."
