#!/usr/bin/env bash
# Makes released-0.1.0.tar.xz: what a user of commit 500fff7 has on disk, for simulated people.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
mkdir "$work"/{code,project}
git -C "$here/../.." archive 500fff7 | tar -x -C "$work/code"
cd "$work/project"
run() {
    snakemake results/t/summary.json -s ../code/Snakefile --configfile config.yaml -c1 --quiet all
}
cat >config.yaml <<CONFIG
name: t
dataset: {kind: simulated, subjects: 4, seconds: 16, channels: 2}
analyses: []
CONFIG
cp config.yaml ../start.yaml
echo 'classifiers: [logistic]' >>config.yaml
run
python ../code/docs/examples/train_elsewhere.py results/t
cp results/t/folds/subject_held_out.parquet split.parquet
cat ../start.yaml - >config.yaml <<CONFIG
classifiers: [logistic, my_net]
protocols: {own: {path: split.parquet}}
models:
  my_net:
    predictions: {random_window: random_window.parquet, subject_held_out: subject_held_out.parquet}
CONFIG
run
# Logs hold this machine's paths, and the simulated recordings are large and can be made again.
tar -c --owner 0 --group 0 --numeric-owner --exclude logs --exclude log --exclude '*_raw.fif' . |
    xz -9 >"$here/released-0.1.0.tar.xz"
rm -r "$work"
