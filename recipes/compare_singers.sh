#!/bin/sh
# Compare separators and singer systems on a folder of singers: recipes/compare_singers.sh FOLDER OUT [--help]
set -eu
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
. "$root/recipes/setup.sh"

set_up hub
PYTHONPATH="$root" exec "$bin/python" -m recipes.singers.compare "$@"
