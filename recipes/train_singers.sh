#!/bin/sh
# Train the shipped singer and scene models and put them in the package: recipes/train_singers.sh DATA_FOLDER SCRATCH_FOLDER
# It needs a GPU, and writes 1.6 GB of generated audio to SCRATCH_FOLDER.
set -eu
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
. "$root/recipes/setup.sh"

set_up
PYTHONPATH="$root" exec "$bin/python" -m recipes.singers.shipped "$@"
