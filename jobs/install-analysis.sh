#!/usr/bin/env bash
# Installs this checkout's Python package into a virtual environment, which it makes if need be.
# Usage: jobs/install-analysis.sh FOLDER [EXTRA]
set -euo pipefail

python=python3
command -v apt-get >/dev/null && python=/usr/bin/python3 # the one that python3-venv is for
[[ -x $1/bin/pip ]] || "$python" -m venv "$1"
"$1/bin/pip" install --quiet --editable "$(dirname "$0")/../analysis${2:+[$2]}"
