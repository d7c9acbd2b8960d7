"""A voice out of a mix. Names load on first use, so that importing this needs no torch."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
