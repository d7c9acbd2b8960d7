"""Where the networks run, and in what precision."""

import torch

from svsprep.core.errors import SvsprepError


def choose_device(name: str) -> torch.device:
    """`auto` is a CUDA GPU if there is one, and otherwise the CPU."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    present = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    present += ["cuda"] * torch.cuda.is_available() + ["mps"] * torch.backends.mps.is_available()
    if name not in present:
        raise SvsprepError(f"the device {name!r} is not available here; choose from auto, {', '.join(present)}")
    return torch.device(name)


def has_fast_bf16(device: torch.device) -> bool:
    """Only native instructions count: emulated bf16 is hundreds of times slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return (
        device.type == "cpu"
        and torch.backends.mkldnn.is_available()
        and torch.backends.cpu.get_cpu_capability() == "AVX512"
        and torch.cpu._is_avx512_bf16_supported()
    )
