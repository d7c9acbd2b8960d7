#!/bin/sh
# Rerun the LAPS-Diff paper on your own songs: recipes/laps_diff.sh SONGS [OUT] [CONFIG]
#
# CONFIG changes all six systems alike, as recipes/laps_diff_small.toml does. They share the vocoder that VOCODER names:
# a HiFi-GAN folder or checkpoint, or `source-filter`. Without it, one is trained first.
# If the run is interrupted, the same command carries on.
set -eu
[ $# -ge 1 ] || { sed -n '2,6s/^# *//p' "$0" >&2; exit 2; }
songs=$1 out=${2:-laps-diff} config=${3:-}
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
. "$root/recipes/setup.sh"
set_up hub

# Status 1 means that some songs or clips were left out, and the rest was done.
svsprep() { "$bin/python" -m svsprep "$@" || [ $? -eq 1 ]; }

finished() { { [ -f "$1/weights.safetensors" ] || [ -f "$1/generator.safetensors" ]; } && [ ! -f "$1/checkpoint.safetensors" ]; }

once() {
    name=$1
    shift
    finished "$out/$name" || svsprep "$@" -o "$out/$name"
    finished "$out/$name" || exit 1  # it stopped early
}

svsprep prepare "$songs" -o "$out/work" --pitch praat --notes paper

vocoder=${VOCODER:-$out/vocoder}
[ -n "${VOCODER:-}" ] || once vocoder train-vocoder "$out/work" --preset paper
[ "$vocoder" != source-filter ] || vocoder=

train() { once "$@" ${config:+--config "$config"} ${vocoder:+--vocoder "$vocoder"}; }
set --
# `paper` goes first, since it is the one that fails if an encoder cannot be loaded.
for system in paper ablation-4 ablation-3 ablation-2 ablation-1 diffsinger; do
    train "$system" train "$out/work" --preset "$system"
    set -- "$out/$system" "$@"
done
train untrained train "$out/work" --preset diffsinger --steps 0

svsprep evaluate "$@" "$out/untrained" --data "$out/work" -o "$out/evaluation" --overwrite \
    --predict-durations --sweep 20,40,kl,dynamic ${vocoder:+--vocoder "$vocoder"}
