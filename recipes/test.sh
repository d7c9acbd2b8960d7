#!/bin/sh
# Install svsprep with its development tools, then run the linter, type checker and tests: recipes/test.sh [PYTEST OPTIONS]
set -eu
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
. "$root/recipes/setup.sh"

set_up dev
cd "$root"
"$bin/python" -m ruff check .
"$bin/python" -m ruff format --check .
"$bin/python" -m mypy &
type_check=$!
"$bin/python" -m pytest -q "$@"
wait "$type_check"
