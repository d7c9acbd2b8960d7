import json
import re

import pytest
import torch

from svsmodel.vocoders.hifigan import load_hifigan
from svsprep.core.errors import InputError
from svsprep.core.mel import MelSettings

CONFIG = {
    **{"sampling_rate": 8000, "n_fft": 64, "win_size": 64, "hop_size": 16, "num_mels": 6, "fmin": 40, "fmax": None},
    **{"upsample_initial_channel": 16, "upsample_rates": [4, 2, 2], "upsample_kernel_sizes": [8, 4, 4]},
    **{"resblock": "1", "resblock_kernel_sizes": [3, 5], "resblock_dilation_sizes": [[1, 3, 5]] * 2, "num_gpus": 0},
}


def write_checkpoint(folder, source="plain", name="model.ckpt"):
    """Random weights under the makers' names."""
    normalised, plain = {"conv_pre": (16, 6, 7), "conv_post": (1, 2, 7)}, {}
    for stage, width in enumerate((8, 4, 2)):
        normalised[f"ups.{stage}"] = (2 * width, width, CONFIG["upsample_kernel_sizes"][stage])
        for block, kernel in enumerate((3, 5)):
            for conv in ("1.0", "1.1", "1.2", "2.0", "2.1", "2.2"):
                normalised[f"resblocks.{2 * stage + block}.convs{conv}"] = (width, width, kernel)
        if source == "nsf":
            plain |= {f"noise_convs.{stage}": (width, 1, (8, 4, 1)[stage]), "m_source.l_linear": (1, 9)}
    plain |= {"source_conv": (4, 1, 1)} if source == "mini-nsf" else {}
    weights = {f"{layer}.weight": torch.randn(shape) for layer, shape in plain.items()}
    for layer, shape in (normalised | plain).items():
        weights[f"{layer}.bias"] = torch.randn(shape[layer.startswith("ups")])
    for layer, shape in normalised.items():
        weights |= {f"{layer}.weight_v": torch.randn(shape), f"{layer}.weight_g": torch.rand(shape[0], 1, 1)}
    torch.save({"generator": weights}, folder / name)
    config = CONFIG | ({"mini_nsf": True} if source == "mini-nsf" else {})
    (folder / "config.json").write_text(json.dumps(config), encoding="utf-8-sig")
    return weights


@pytest.mark.parametrize(("source", "name"), [("plain", "g_02500000"), ("nsf", "model"), ("mini-nsf", "model.ckpt")])
def test_each_kind_loads_with_its_weights_in_place(tmp_path, source, name):
    weights = write_checkpoint(tmp_path, source, name)
    vocoder = load_hifigan(tmp_path, "cpu")
    assert vocoder.mel == MelSettings(rate=8000, fft_size=64, window=64, hop=16, bins=6, low_hz=40, high_hz=4000)
    assert vocoder.network.settings.source == source
    expected = torch._weight_norm(weights["resblocks.3.convs2.1.weight_v"], weights["resblocks.3.convs2.1.weight_g"])
    torch.testing.assert_close(vocoder.network.stages[1].blocks[1].plain[1].weight[:, :, 0], expected)

    def sing(pitch, voiced):
        return vocoder(torch.zeros(9, 6), torch.full((9,), pitch), torch.full((9,), voiced), torch.Generator()).samples

    assert (sing(60, True) == sing(60, False)).all()  # they were trained on unbroken F0
    assert (sing(60, True) == sing(67, True)).all() == (source == "plain")


def test_a_checkpoint_cannot_run_code(tmp_path):
    class Payload:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    write_checkpoint(tmp_path)
    torch.save({"generator": Payload()}, tmp_path / "model.ckpt")
    with pytest.raises(InputError, match="more than tensors"):
        load_hifigan(tmp_path, "cpu")
    assert not (tmp_path / "ran").exists()


def edited(**changes):
    return lambda folder: (folder / "config.json").write_text(json.dumps(CONFIG | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (edited(mini_nsf=True), "does not fit"),
        (edited(num_mels=7), "does not fit"),
        (edited(num_mels=10**9), "num_mels"),
        (edited(hop_size=32), "multiply to 16"),
        (lambda folder: (folder / "config.json").unlink(), "with its config.json"),
        (lambda folder: (folder / "model.ckpt").write_bytes(b"PK"), "is damaged"),
        (lambda folder: torch.save({"mpd": {}}, folder / "model.ckpt"), "no `generator`"),
        (lambda folder: (folder / "g_1").touch(), "several checkpoints (g_1, model.ckpt)"),
    ],
)
def test_faults_are_named(tmp_path, damage, message):
    write_checkpoint(tmp_path)
    damage(tmp_path)
    with pytest.raises(InputError, match=re.escape(message)):
        load_hifigan(tmp_path, "cpu")
