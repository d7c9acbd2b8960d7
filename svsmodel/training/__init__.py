"""Fitting a voice to recordings."""
