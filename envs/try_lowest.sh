#!/usr/bin/env bash
# Install the lowest version of each package that pyproject.toml allows, and try eegleak on them.
# Usage: envs/try_lowest.sh [pytest arguments]. Without any, it runs all tests that need no PyTorch.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
venv=$root/.venv-lowest
"${PYTHON:-python3}" -m venv "$venv"
"$venv/bin/python" - "$root/pyproject.toml" >"$venv/lowest.txt" <<'PYTHON'
import sys, tomllib

with open(sys.argv[1], "rb") as file:
    for requirement in tomllib.load(file)["project"]["dependencies"]:
        print(requirement.replace(">=", "=="))
PYTHON
"$venv/bin/pip" install --quiet --constraint "$venv/lowest.txt" --editable "$root[test]"
cd "$root"
export SCIPY_ARRAY_API=1 # or imbalanced-learn cannot be imported beside scikit-learn 1.6
"$venv/bin/pytest" "$@"
"$venv/bin/eegleak" run --cores "${CORES:-all}" --directory "$(mktemp -d)"
