#!/bin/sh
# Install svsprep, then prepare songs, train a voice and sing a new line: recipes/quickstart.sh [SONGS] [OPTIONS]
set -eu
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
. "$root/recipes/setup.sh"

set_up
exec "$bin/python" -m svsprep quickstart "$@"
