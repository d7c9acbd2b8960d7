#!/bin/sh
# Train the shipped aligner and put it in the package: recipes/train_aligner.sh DATA_FOLDER SCRATCH_FOLDER
# It takes about half an hour on one core, and carries on after its last whole round if it is interrupted.
set -eu
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
. "$root/recipes/setup.sh"

set_up
PYTHONPATH="$root" exec "$bin/python" -m recipes.aligner.train "$@"
