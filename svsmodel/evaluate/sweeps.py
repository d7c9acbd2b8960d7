"""Finding the systems that differ only in the boundary of shallow diffusion."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from svsmodel.evaluate.plan import Boundary, System
from svsmodel.evaluate.results import Sweep

_TIED_TO_BOUNDARY = {"model": {"diffusion": {"boundary", "boundary_rule", "sampling_steps"}}}


def find_sweeps(systems: Sequence[System]) -> Iterator[Sweep]:
    sampled: dict[str, dict[str, Boundary]] = defaultdict(dict)
    trained: dict[tuple[str, str], dict[str, Boundary]] = defaultdict(dict)
    for system in systems:
        settings = system.card.settings
        if system.swept_from is None:
            alike = system.card.data, settings.model_dump_json(exclude=_TIED_TO_BOUNDARY)
            rule = settings.model.diffusion.boundary_rule
            trained[alike][system.name] = settings.model.diffusion.boundary if rule == "fixed" else rule
        elif system.options.boundary is not None:
            sampled[system.swept_from][system.name] = system.options.boundary
    for name, boundaries in sampled.items():
        yield Sweep(f"The boundary k in sampling ({name})", boundaries)
    for boundaries in trained.values():
        if len(set(boundaries.values())) > 1:
            yield Sweep(f"The boundary k in training ({', '.join(boundaries)})", boundaries)
