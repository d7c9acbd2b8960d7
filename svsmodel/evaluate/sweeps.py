"""Finding the systems that differ only in the boundary of shallow diffusion."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from svsmodel.evaluate.plan import Boundary, System
from svsmodel.evaluate.results import Sweep

_TIED_TO_BOUNDARY = {"model": {"diffusion": {"boundary", "boundary_rule", "sampling_steps"}}}


def _trained_boundary(system: System) -> Boundary:
    diffusion = system.card.settings.model.diffusion
    return diffusion.boundary if diffusion.boundary_rule == "fixed" else diffusion.boundary_rule


def find_sweeps(systems: Sequence[System]) -> Iterator[Sweep]:
    sampled: dict[str, dict[str, Boundary]] = defaultdict(dict)
    trained: dict[tuple[str, str], dict[str, Boundary]] = defaultdict(dict)
    for system in systems:
        sampled[system.swept_from or system.name][system.name] = system.options.boundary or _trained_boundary(system)
        if system.swept_from is None:
            alike = system.card.data, system.card.settings.model_dump_json(exclude=_TIED_TO_BOUNDARY)
            trained[alike][system.name] = _trained_boundary(system)
    sweeps = [Sweep(f"The boundary k in sampling ({name})", group) for name, group in sampled.items()]
    sweeps += [Sweep(f"The boundary k in training ({', '.join(group)})", group) for group in trained.values()]
    return (sweep for sweep in sweeps if len(set(sweep.boundaries.values())) > 1)
