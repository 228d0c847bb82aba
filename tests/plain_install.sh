#!/usr/bin/env bash
# Follows both tutorials, and runs the commands that they leave out, outside the checkout and with the
# folder of programs given. CI calls it before it installs any extra.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
PATH=$(cd "$1" && pwd):$PATH
if python -c 'import pytest' 2>/dev/null; then
    echo "$1 has the test packages, so it cannot show what a plain install lacks." >&2
    exit 1
fi
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

python "$root/tests/tutorials.py"

eegleak --version
eegleak run eegleak.yaml --config classifiers=logistic --report provenance.html
eegleak compare results/eegmat -o comparison.html
eegleak placebo eegleak.yaml placebo-1 --draw 1
printf 'subject,role\n1,train\n2,test\n' >split.csv
eegleak check-split split.csv
ls provenance.html comparison.html results/{eegmat,leaky}/report.html
ls results/eegmat/{references.bib,{cohort,tripod}.tsv,figures/{flow,verdict}.pdf}
