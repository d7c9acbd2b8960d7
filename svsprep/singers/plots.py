"""DET curves and t-SNE maps."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from scipy.special import ndtri
from sklearn.manifold import TSNE

from svsprep.core.files import replacing
from svsprep.singers.trials import Clips, Trials

_TICKS = np.array([0.1, 0.5, 2, 5, 10, 20, 40, 60, 80])  # per cent
_MOST_NAMED = 24  # a longer legend would not fit
_FONTS = ("DejaVu Sans", "Noto Sans Devanagari", "Nirmala UI", "Kohinoor Devanagari")


def plot_det(path: Path, curves: Mapping[str, Trials]) -> None:
    figure = Figure((6, 6), layout="constrained")
    places = ndtri(_TICKS / 100)
    axes = figure.add_subplot(xlabel="False alarms (%)", ylabel="Misses (%)")
    for name, trials in curves.items():
        axes.plot(*ndtri(np.clip(trials.error_rates(), 1e-4, 1 - 1e-4)), label=f"{name}: EER {trials.eer:.1%}")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(places, [f"{tick:g}" for tick in _TICKS])
    axes.set(xlim=places[[0, -1]], ylim=places[[0, -1]])
    axes.grid(alpha=0.3)
    axes.legend()
    with replacing(path) as scratch:
        figure.savefig(scratch)


def plot_tsne(path: Path, clips: Clips) -> None:
    clips = clips.thinned()
    points = TSNE(perplexity=min(30, len(clips.songs) / 4), max_iter=500, random_state=0).fit_transform(clips.vectors)
    figure = Figure((8, 6), layout="constrained")
    axes, names = figure.add_subplot(xticks=[], yticks=[]), np.unique(clips.singers)
    dots = [
        axes.plot(*points[clips.singers == name].T, "o^sx"[index // 10 % 4], markersize=4)[0]
        for index, name in enumerate(names)
    ]
    fonts = [font for font in _FONTS if font in fontManager.get_font_names()]
    labels = [name.replace("$", r"\$") for name in names[:_MOST_NAMED]]
    figure.legend(dots[:_MOST_NAMED], labels, loc="outside right upper", prop={"family": fonts})
    with replacing(path) as scratch:
        figure.savefig(scratch)
