"""Phones to times: the acoustic model, its decoder and its training."""
