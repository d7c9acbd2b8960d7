"""Measuring voices against their singer's recordings."""
