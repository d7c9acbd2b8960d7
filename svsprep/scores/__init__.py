"""Scores in: from a file's notes and lyrics to phrases that a voice can sing."""
